#include "cli/job_messages.h"

#include <inttypes.h>

#include "cli/messages.h"
#include "input/input.h"
#include "output/units.h"
#include "profile/remarks.h"

/* Under --strict a warning is the reason for failing, which -q must not hide. */
static void tell(const struct remark *remark, const char *input, bool is_strict)
{
    void (*print)(const char *format, ...) = message_error;

    if (remark->severity < SEVERITY_WARNING)
        print = message_note;
    else if (remark->severity == SEVERITY_WARNING && !is_strict)
        print = message_warning;
    if (!input)
        print("%s", remark->text);
    else if (remark->line)
        print("%s:%" PRIu64 ": %s", input, remark->line, remark->text);
    else
        print(remark->severity == SEVERITY_REFUSAL ? "cannot read '%s': %s" : "%s: %s", input, remark->text);
}

enum severity job_tell_about_inputs(const struct job_settings *settings, const struct input_result *results)
{
    enum severity worst = SEVERITY_NOTE;

    for (size_t i = 0; i < settings->inputs.len; i++) {
        const char *name = input_display_name(settings->inputs.items[i]);
        CLEANUP(remarks_deinit) remark_vector remarks = { 0 };

        remarks_add_faults(&remarks, &results[i].outcome);
        vector_for_each (remark, &remarks)
            tell(remark, name, settings->is_strict);

        enum severity own = remarks_worst(&remarks);
        if (own < SEVERITY_LOSS && (!results[i].format || !results[i].outcome.lines))
            message_note("'%s' is empty; did the command that wrote it fail?", name);
        worst = MAX_OF(worst, own);
    }
    return worst;
}

enum severity job_tell_notes(const struct job_settings *settings, const struct outcome *notes)
{
    CLEANUP(remarks_deinit) remark_vector remarks = { 0 };

    remarks_add_notes(&remarks, notes);
    vector_for_each (remark, &remarks)
        tell(remark, NULL, settings->is_strict);
    return remarks_worst(&remarks);
}

/* Lists the named events that were chosen, or that were not. Returns how many there are. */
static size_t list_events(struct buffer *list, const struct profile *profile, bool is_chosen)
{
    size_t count = 0;

    vector_for_each (event, &profile->events.events) {
        if (event->name == NAME_NONE || event->is_chosen != is_chosen || count++ >= ITEMS_NAMED)
            continue;
        buffer_printf(list, "%s'%s' (%" PRIu64 " sample%s)", count > 1 ? ", " : "",
                      name_table_get(profile->names, event->name).data, event->seen, plural(event->seen));
    }
    wording_count_the_unnamed(list, count);
    return count;
}

static void tell_why_empty(const struct job_settings *settings, const struct profile *profile,
                           const struct format *format, bool has_notes)
{
    const struct sample_filter *filter = &settings->read.filter;
    uint64_t seen = 0;

    vector_for_each (event, &profile->events.events)
        seen += event->is_chosen ? event->seen : 0;
    if (!profile->events.events.len && format)
        message_note("the input holds no samples; %s", format->empty_hint);
    else if (seen && (sample_filter_is_active(filter) || filter->comms.len ||
                      settings->rewrite.includes.len || settings->rewrite.excludes.len))
        message_note("the filters leave none of %" PRIu64 " sample%s; try without them", seen, plural(seen));
    else if (seen && settings->read.weight == WEIGHT_TIME)
        message_note("the result is empty, as no thread that counts has used any time");
    else if (seen && !settings->read.is_off_cpu)
        message_note("the result is empty, as no thread %s",
                     has_notes ? "that has frames counts" : "has frames");
}

void job_tell_about_result(const struct job_settings *settings, const struct profile *profile,
                           const struct format *format, bool has_notes)
{
    CLEANUP(buffer_deinit) struct buffer counted = { 0 };
    CLEANUP(buffer_deinit) struct buffer left_out = { 0 };
    const char *filter = settings->read.event_filter;
    size_t counted_events = list_events(&counted, profile, true);
    size_t other_events = list_events(&left_out, profile, false);

    if (!profile->tree.tallies.len)
        tell_why_empty(settings, profile, format, has_notes);
    if (filter && other_events && !counted_events)
        message_note("no sample is of the event '%s'; the input has %s", filter, buffer_string(&left_out));
    else if (filter && counted_events > 1)
        message_note("'%s' matches %s, which are added up", filter, buffer_string(&counted));
    else if (!filter && other_events && !settings->read.is_off_cpu)
        message_note("counted %s and left out %s; choose with --event-filter or --all-events",
                     buffer_string(&counted), buffer_string(&left_out));
}

/* With no needless zeros. */
static void append_seconds(struct buffer *out, uint64_t nanoseconds)
{
    units_append_seconds(out, nanoseconds, 9, '.');
    while (out->data[out->len - 1] == '0')
        out->len--;
    out->len -= out->data[out->len - 1] == '.';
}

static void append_relative(struct buffer *out, struct time_bound bound)
{
    if (!bound.is_set)
        return;
    buffer_append_byte(out, '+');
    append_seconds(out, bound.nanoseconds);
}

void job_tell_about_time(const struct job_settings *settings, const struct input_result *results)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct time_bound from = settings->read.filter.time.from, to = settings->read.filter.time.to;
    struct outcome all = { 0 };

    for (size_t i = 0; i < settings->inputs.len; i++)
        outcome_add_times(&all, results[i].outcome.earliest_time, results[i].outcome.time_end);

    uint64_t first = all.earliest_time, length = all.time_end - first;
    bool ends_early = to.is_set && !to.is_relative && to.nanoseconds <= first;
    bool starts_late = from.is_set && from.nanoseconds >= (from.is_relative ? length : all.time_end);
    /* As in `--time 0.5,`, which leaves out nothing. */
    bool starts_far_too_early = !from.is_relative && from.nanoseconds && from.nanoseconds < length &&
                                from.nanoseconds + length < first;

    if (!all.time_end || !(ends_early || starts_late || starts_far_too_early))
        return;
    append_seconds(&text, first);
    buffer_append_string(&text, " to ");
    append_seconds(&text, all.time_end - 1);
    buffer_append_string(&text, " s, which is ");
    units_append_duration(&text, length - 1);
    if (!starts_late && from.nanoseconds < length) {
        buffer_append_string(&text, "; to count from the first, give --time ");
        append_relative(&text, from);
        buffer_append_byte(&text, ',');
        append_relative(&text, to.is_relative || to.nanoseconds <= first ? to : (struct time_bound){ 0 });
    }
    message_note("--time %s the samples: they span %s",
                 starts_late  ? "starts after"
                 : ends_early ? "ends before"
                              : "starts long before",
                 buffer_string(&text));
}
