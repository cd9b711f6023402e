#include "store/format_1.h"

#include "base/limits.h"
#include "store/journal.h"
#include "store/percent_code.h"
#include "store/stack_lines.h"

#define OPTIONS_DIGITS 12

/* An id starts with a hash of the folding options, except in the first release, where none can be told. */
static void settle_options(struct entry_list *list, const struct job_facts *facts)
{
    const char *usual_id = NULL;

    vector_for_each (entry, &list->entries) {
        if (!entry->is_spare && !entry->is_pending && *entry->id)
            usual_id = entry->id;
    }
    vector_for_each (entry, &list->entries) {
        bool is_usual = (!entry->is_spare && !entry->is_pending) || !usual_id ||
                        !strncmp(usual_id, entry->id, OPTIONS_DIGITS);

        entry->options = is_usual ? facts->options : "--unknown\n";
    }
}

struct error *format_1_read_entries(struct entry_list *list, const struct job_facts *facts,
                                    const char *folder)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct error *error = journal_read(list, folder, FORMAT_1_SPARES);

    vector_for_each (entry, &list->entries)
        entry->is_spare = true;
    if (!error)
        error = journal_read(list, folder, FORMAT_1_JOURNAL);
    settle_options(list, facts);
    vector_for_each (entry, &list->entries) {
        text.len = 0;
        layout_append_keys(&facts->layout, entry_relative_path(entry), !entry->base_len, &text);
        entry->keys = entry_list_keep(list, buffer_string(&text));
    }
    return error;
}

bool format_1_has_digest(const struct entry_list *list, const struct job_facts *facts, const char *digest)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    char own[33];

    buffer_printf(&text, "%s\n%s\n%s\n%u/%u\n", facts->options, facts->layout.pattern, facts->layout.group_by,
                  facts->shard, facts->shard_count);
    entry_hash(buffer_slice(&text), own);
    vector_for_each (entry, &list->entries) {
        if (entry->is_spare || entry->is_pending)
            continue;
        text.len = 0;
        buffer_append_string(&text, own);
        journal_append(&text, entry);
        entry_hash(buffer_slice(&text), own);
    }
    return !strcmp(own, digest);
}

/* Format 1 has the number of samples only per file, so the samples are shared out among its stacks. */
struct weighed_event {
    const char *label;
    struct unit_set units;
    uint64_t weight, period, stacks; /* the period divides each weight */
    uint64_t samples;
};

struct conversion {
    const struct entry *entry;
    struct entry_list strings;
    VECTOR(struct weighed_event) events;
    bool is_estimated;

    size_t current;
    uint64_t weight_passed, samples_given; /* of the current event */
    struct error *(*take)(void *context, const struct file_stacks *stacks);
    void *context;
};

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static struct weight_unit parse_unit(struct slice text)
{
    if (slice_cut_prefix(&text, "nanoseconds of ") && slice_cut_suffix(&text, " time"))
        return (struct weight_unit){ UNIT_NANOSECONDS, text };
    return (struct weight_unit){ slice_is(text, "samples") ? UNIT_SAMPLES
                                 : slice_is(text, "bytes") ? UNIT_BYTES
                                                           : UNIT_EVENTS,
                                 text };
}

static void add_event(struct conversion *conversion, struct slice label)
{
    struct weighed_event event = { arena_copy(&conversion->strings.strings, label).data };

    for (struct slice rest = slice_from_string(conversion->entry->units); rest.len;) {
        struct slice unit = slice_take_until(&rest, ' ');

        if (slice_equal(slice_take_until(&unit, '='), label))
            unit_set_add(&event.units,
                         parse_unit(slice_from_string(entry_list_keep_decoded(&conversion->strings, unit))));
    }
    vector_push(&conversion->events, event);
}

static struct error *weigh_line(void *context, struct slice line, struct tally amount)
{
    struct conversion *conversion = context;
    struct slice label = slice_take_until(&line, ';');

    if (!percent_is_encoded(label))
        return error_create(ERROR_FAILED, "a line in it has no event");
    if (!conversion->events.len || !slice_is(label, vector_last(&conversion->events)->label))
        add_event(conversion, label);

    struct weighed_event *event = vector_last(&conversion->events);
    event->period = common_divisor(event->period, amount.weight);
    event->stacks++;
    return __builtin_add_overflow(event->weight, amount.weight, &event->weight)
               ? error_create(ERROR_FAILED, WEIGHT_LIMIT_MESSAGE)
               : NULL;
}

static uint64_t share_of(uint64_t amount, uint64_t part, uint64_t whole)
{
    return whole ? (uint64_t)(((unsigned __int128)amount * part + whole / 2) / whole) : 0;
}

/* The shares are exact if every sample of an event had the same weight. */
static void share_out_samples(struct conversion *conversion)
{
    uint64_t samples = conversion->entry->samples, by_period = 0, stacks = 0, passed = 0, given = 0;

    vector_for_each (event, &conversion->events) {
        event->samples = event->period ? event->weight / event->period : 0;
        by_period += event->samples;
        stacks += event->stacks;
    }
    if (by_period == samples)
        return;
    conversion->is_estimated = conversion->events.len != 1 || !by_period || samples % by_period;
    vector_for_each (event, &conversion->events) {
        passed += event->stacks;
        event->samples = share_of(samples, passed, stacks) - given;
        given += event->samples;
    }
}

static void describe(void *context, struct record_event *event)
{
    struct conversion *conversion = context;

    if (!slice_is(event->label, conversion->events.items[conversion->current].label) &&
        conversion->current + 1 < conversion->events.len) {
        conversion->current++;
        conversion->weight_passed = conversion->samples_given = 0;
    }
    event->units = conversion->events.items[conversion->current].units;
    event->flags =
        RECORD_LACKS_DETAILS | (conversion->is_estimated ? RECORD_IS_ESTIMATED : 0) |
        (slice_is(event->label, "samples") || slice_is(event->label, "jstack") ? RECORD_IS_UNNAMED : 0);
}

static uint64_t count_samples(void *context, uint64_t weight)
{
    struct conversion *conversion = context;
    const struct weighed_event *event = &conversion->events.items[conversion->current];

    conversion->weight_passed += weight;

    uint64_t samples =
        share_of(event->samples, conversion->weight_passed, event->weight) - conversion->samples_given;
    conversion->samples_given += samples;
    return samples;
}

static struct error *pass_on_events(struct conversion *conversion)
{
    CLEANUP(record_deinit) struct record record = { 0 };

    vector_for_each (weighed, &conversion->events) {
        struct record_event event = { slice_from_string(weighed->label), .weight = weighed->weight,
                                      .samples = weighed->weight ? weighed->samples : 0 };

        describe(conversion, &event);
        vector_push(&record.events, event);
    }
    return conversion->take(conversion->context, &(struct file_stacks){ .record = &record });
}

static struct error *pass_on(void *context, const struct file_stacks *stacks)
{
    const struct conversion *conversion = context;

    return conversion->take(conversion->context, stacks);
}

/* These are all the formats that could be read then, and whose stacks start with a thread's name. */
static bool has_roots(const struct entry *entry)
{
    return (!strncmp(entry->format, "perf", 4) || !strcmp(entry->format, "jstack")) &&
           !strstr(entry->options, "--no-comm\n") && !strstr(entry->options, "--skip-after=");
}

struct error *format_1_read_result(const struct entry *entry, size_t memory,
                                   struct error *(*take)(void *context, const struct file_stacks *stacks),
                                   void *context)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    const char *path = pack_path(entry->parts->pack, &text);
    struct conversion conversion = { entry, .take = take, .context = context };
    struct error *error = spill_merge(&path, 1, (struct spill_sink){ weigh_line, &conversion });

    share_out_samples(&conversion);
    if (!error && !memory)
        error = pass_on_events(&conversion);
    else if (!error && conversion.events.len)
        error = stack_lines_read(&path, 1,
                                 &(struct line_reading){ .has_roots = has_roots(entry),
                                                         .memory = memory,
                                                         .describe = describe,
                                                         .count_samples = count_samples,
                                                         .take = pass_on,
                                                         .context = &conversion });
    entry_list_deinit(&conversion.strings);
    vector_deinit(&conversion.events);
    return error;
}
