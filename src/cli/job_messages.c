#include "cli/job_messages.h"

#include <inttypes.h>

#include "input/input.h"

#define ITEMS_NAMED 8

/* Under --strict a warning is the reason for failing, which -q must not hide. */
static void tell_warnings(const char *name, const struct findings *findings, bool is_strict)
{
    void (*tell)(const char *format, ...) = is_strict ? message_error : message_warning;

    for (size_t i = 0; i < MIN_OF(findings->warning_count, WARNINGS_KEPT); i++) {
        const struct warning *warning = &findings->warnings[i];

        tell("%s:%" PRIu64 ": %s: '%s'", name, warning->line, warning->problem, warning->excerpt);
    }
    if (findings->warning_count > WARNINGS_KEPT) {
        uint64_t more = findings->warning_count - WARNINGS_KEPT;

        tell("%s: %" PRIu64 " more line%s not understood, %" PRIu64 " in all", name, more, plural(more),
             findings->warning_count);
    }
}

static void tell_refusal(const char *name, const struct error *refusal)
{
    if (refusal->line)
        message_error("%s:%" PRIu64 ": %s", name, refusal->line, refusal->message);
    else
        message_error("cannot read '%s': %s", name, refusal->message);
}

static void tell_loss(const char *name, const struct error *loss)
{
    if (loss->line)
        message_error("%s:%" PRIu64 ": %s", name, loss->line, loss->message);
    else
        message_error("%s: %s", name, loss->message);
}

enum exit_status job_tell_about_inputs(const struct job *job)
{
    const struct job_settings *settings = job->settings;
    size_t refused = 0;
    bool has_loss = false, has_warning = false;

    for (size_t i = 0; i < settings->inputs.len; i++) {
        const char *name = input_display_name(settings->inputs.items[i]);
        const struct findings *findings = &job->results[i].findings;

        if (findings->refusal) {
            tell_refusal(name, findings->refusal);
            refused++;
            continue;
        }
        tell_warnings(name, findings, settings->is_strict);
        if (findings->loss)
            tell_loss(name, findings->loss);
        else if (!job->results[i].format || !findings->lines)
            message_note("'%s' is empty; did the command that wrote it fail?", name);
        has_loss |= findings->loss != NULL;
        has_warning |= findings->warning_count > 0;
    }
    if (refused == settings->inputs.len)
        return STATUS_NO_RESULT;
    if (settings->is_strict && (refused || has_loss || has_warning)) {
        message_error("no result is written, because of --strict");
        return STATUS_NO_RESULT;
    }
    if (refused)
        message_error("the result lacks %zu of %zu inputs", refused, settings->inputs.len);
    return refused || has_loss ? STATUS_INPUT_LOST : STATUS_OK;
}

void job_tell_about_modules(const problem_vector *problems, const struct debug_paths *paths)
{
    static const char *const reasons[] = {
        [MODULE_MISSING] = "it is missing or no ELF file; bring it with --symfs or --debug-dir",
        [MODULE_REBUILT] = "it is not the build that was recorded; bring that with --symfs or --debug-dir",
        [MODULE_AMBIGUOUS] = "several builds of it fit the capture; name the right one with --symfs",
        [MODULE_STRIPPED] =
            "it has no debug information; build with -g, install its debug package, or give --debug-dir",
    };

    vector_for_each (problem, problems) {
        if (!problem->path.len)
            message_note(
                "no source lines, as the text names no modules; print them with perf script -F +dso,+symoff");
        else if (slice_first(problem->path) == '[' && !paths->vmlinux)
            message_note("no source lines for the kernel; give --vmlinux");
        else
            message_note("no source lines for '%.*s': %s",
                         SLICE_ARGS(slice_first(problem->path) == '[' ? slice_from_string(paths->vmlinux)
                                                                      : problem->path),
                         reasons[problem->state]);
    }
}

static void count_the_unnamed(struct buffer *list, size_t count)
{
    if (count > ITEMS_NAMED)
        buffer_printf(list, " and %zu more", count - ITEMS_NAMED);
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
    count_the_unnamed(list, count);
    return count;
}

static int compare_notes(const void *left, const void *right)
{
    const struct note *a = left, *b = right;
    int order = strcmp(a->kind->before, b->kind->before);

    if (order)
        return order;
    return a->count != b->count ? ORDER_OF(b->count, a->count) : strcmp(a->item, b->item);
}

/* Returns how many there were. */
static size_t tell_notes(const struct job *job)
{
    CLEANUP(findings_deinit) struct findings all = { 0 };
    CLEANUP(buffer_deinit) struct buffer list = { 0 };

    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        vector_for_each (note, &job->results[i].findings.notes) {
            if (!job->results[i].findings.refusal)
                findings_note(&all, note->kind, note->item, note->count);
        }
    }
    vector_sort(&all.notes, compare_notes);
    size_t count = 0;
    vector_for_each (note, &all.notes) {
        if (count++ < ITEMS_NAMED)
            buffer_printf(&list, "%s%" PRIu64 " %s", list.len ? ", " : "", note->count, note->item);
        if (note == vector_last(&all.notes) || note[1].kind != note->kind) {
            count_the_unnamed(&list, count);
            message_note("%s%s%s", note->kind->before, buffer_string(&list), note->kind->after);
            list.len = count = 0;
        }
    }
    return all.notes.len;
}

static void tell_why_empty(const struct job *job, bool has_notes)
{
    const struct job_settings *settings = job->settings;
    const struct sample_filter *filter = &settings->read.filter;
    uint64_t seen = 0;

    vector_for_each (event, &job->profile.events.events)
        seen += event->is_chosen ? event->seen : 0;
    if (!job->profile.events.events.len && job_first_format(job))
        message_note("the input holds no samples; %s", job_first_format(job)->empty_hint);
    else if (seen && (sample_filter_is_active(filter) || filter->comms.len ||
                      settings->rewrite.includes.len || settings->rewrite.excludes.len))
        message_note("the filters leave none of %" PRIu64 " sample%s; try without them", seen, plural(seen));
    else if (seen && settings->read.weight == WEIGHT_TIME)
        message_note("the result is empty, as no thread that counts has used any time");
    else if (seen && !settings->read.is_off_cpu)
        message_note("the result is empty, as no thread %s",
                     has_notes ? "that has frames counts" : "has frames");
}

void job_tell_about_result(const struct job *job)
{
    CLEANUP(buffer_deinit) struct buffer counted = { 0 };
    CLEANUP(buffer_deinit) struct buffer left_out = { 0 };
    const char *filter = job->settings->read.event_filter;
    size_t counted_events = list_events(&counted, &job->profile, true);
    size_t other_events = list_events(&left_out, &job->profile, false);

    size_t notes = tell_notes(job);

    if (!job->profile.tree.tallies.len)
        tell_why_empty(job, notes > 0);
    if (filter && other_events && !counted_events)
        message_note("no sample is of the event '%s'; the input has %s", filter, buffer_string(&left_out));
    else if (filter && counted_events > 1)
        message_note("'%s' matches %s, which are added up", filter, buffer_string(&counted));
    else if (!filter && other_events && !job->settings->read.is_off_cpu)
        message_note("counted %s and left out %s; choose with --event-filter or --all-events",
                     buffer_string(&counted), buffer_string(&left_out));
}
