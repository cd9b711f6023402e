#include "cli/folder_input.h"

#include "base/wording.h"
#include "cli/messages.h"
#include "store/folder_profile.h"

#define LOSSES_NAMED 20

/* The options that work on stored stacks. Any other that shapes stacks must be one that the batch had. */
static const char *const query_options[] = {
    "all", "all-events", "demangle", "event-filter", "exclude", "fold-recursion", "hide",      "include",
    "jit", "kernel",     "no-comm",  "only-comm",    "rename",  "skip-after",     "strip-ids", "weight",
};

static bool is_query_option(struct slice option)
{
    slice_cut_prefix(&option, "--");

    struct slice name = slice_take_until(&option, '=');
    for (size_t i = 0; i < ARRAY_LEN(query_options); i++) {
        if (slice_is(name, query_options[i]))
            return true;
    }
    return false;
}

static bool batch_had(const struct folder *folder, struct slice option)
{
    for (struct slice rest = slice_from_string(folder->state.facts.options); rest.len;) {
        if (slice_equal(slice_take_until(&rest, '\n'), option))
            return true;
    }
    return false;
}

static struct error *check_options(const struct folder *folder, const struct job_settings *settings)
{
    for (struct slice rest = buffer_slice(&settings->shaping_options); rest.len;) {
        const char *next = slice_find(rest, "\n--");
        struct slice option = slice_between(rest.data, next ? next : slice_end(rest) - 1);

        rest = slice_skip(rest, option.len + 1);
        if (slice_is(option, "--weight=period") &&
            (batch_had(folder, SLICE("--weight=samples")) || batch_had(folder, SLICE("--weight=time"))))
            return error_create(ERROR_FAILED, "'%s' has no periods, as the batch had another --weight",
                                folder->state.folder);
        if (!is_query_option(option) && !batch_had(folder, option))
            return error_create(ERROR_FAILED,
                                "'%.*s' works while files are folded, and the batch in '%s' did not have it",
                                SLICE_ARGS(option), folder->state.folder);
    }
    return NULL;
}

static struct error *check_needs(const struct folder *folder, const struct job_settings *settings)
{
    const struct needs *needs = &settings->read.needs;
    const char *path = folder->state.folder;

    if (needs->timeline && settings->read.is_off_cpu)
        return error_create(ERROR_FAILED,
                            "the batch in '%s' has weighed the waits already; leave out --off-cpu", path);
    if (needs->timeline || needs->text)
        return error_create(ERROR_FAILED,
                            "'%s' is the folder of a batch, which keeps no times or order of samples", path);
    if (needs->labels & (1U << FIELD_PID | 1U << FIELD_TID | 1U << FIELD_CPU))
        return error_create(
            ERROR_FAILED,
            "'%s' is the folder of a batch, which keeps no numbers of processes, threads or CPUs; "
            "fold with --pid or --tid to have them in the root frames",
            path);
    if (needs->frame_fields & FRAME_FIELD_SOURCE && !batch_had(folder, SLICE("--srcline")) &&
        !batch_had(folder, SLICE("--context")))
        return error_create(ERROR_FAILED, "'%s' has no source lines, as the batch did not have --srcline",
                            path);
    return NULL;
}

struct error *folder_input_open(struct folder *folder, const char *path, const struct job_settings *settings)
{
    struct error *error = folder_open(folder, path);

    if (!error)
        error = check_options(folder, settings);
    return error ? error : check_needs(folder, settings);
}

static struct error *check_weights(const struct selection *selection, const struct job_settings *settings)
{
    vector_for_each (event, &selection->events) {
        if (settings->read.weight == WEIGHT_TIME && event->is_chosen &&
            (event->units.first.kind != UNIT_NANOSECONDS || unit_set_is_mixed(&event->units)))
            return error_create(ERROR_FAILED, "cannot weigh '%.*s' by time, as the batch in '%s' has not",
                                SLICE_ARGS(event->name), selection->folder->state.folder);
    }
    return NULL;
}

struct error *folder_input_select(struct selection *selection, struct folder *folder,
                                  const condition_vector *conditions, const struct job_settings *settings)
{
    struct error *error = selection_init(selection, folder, conditions, job_settings_threads(settings));

    if (!error)
        error = selection_choose_events(selection, settings->read.event_filter);
    vector_for_each (event, &selection->events)
        event->is_chosen |= settings->keeps_all_events && !settings->read.event_filter;
    return error ? error : check_weights(selection, settings);
}

static bool has_wanted_comm(void *patterns, const struct name_table *names, struct labels labels)
{
    return labels.comm && regex_vector_matches(patterns, name_table_get(names, labels.comm));
}

struct visit folder_input_visit(struct shape *shape, const struct folder *folder, struct name_table *names,
                                const struct job_settings *settings)
{
    const struct read_options *read = &settings->read;

    *shape = (struct shape){
        .needs = read->needs,
        .rewrite = &settings->rewrite,
        .drops_roots = read->no_comm,
        .drops_inlined = read->follows_symbols && !batch_had(folder, SLICE("--inline")) &&
                         !batch_had(folder, SLICE("--context")),
        .marks_kernel = read->mark_kernel,
        .marks_jit = read->mark_jit,
        .admits = read->filter.comms.len ? has_wanted_comm : NULL,
        .context = (void *)&read->filter.comms,
    };
    return (struct visit){ names, shape, job_settings_threads(settings), read->weight == WEIGHT_SAMPLES,
                           &settings->label_keys };
}

static size_t tell_losses(const struct selection *selection)
{
    const char *path = selection->folder->state.folder;
    CLEANUP(buffer_deinit) struct buffer cause = { 0 };
    size_t count = 0;

    vector_for_each (file, &selection->files) {
        if (!(*file)->loss || count++ >= LOSSES_NAMED)
            continue;
        cause.len = 0;
        entry_describe(&cause, *file);
        message_error("%s: %s: %s", path, (*file)->path, buffer_string(&cause));
    }
    if (count)
        message_error("the result lacks %zu of %zu files of '%s'", count, selection->files.len, path);
    if (selection->folder->lacks_files)
        message_error("%s: its journal is damaged, so the result may lack files; run the batch again", path);
    return count + selection->folder->lacks_files;
}

static void tell_about_format_1(const struct selection *selection, const struct job_settings *settings)
{
    const struct read_options *read = &settings->read;
    unsigned flags = 0;

    vector_for_each (event, &selection->events)
        flags |= event->is_chosen ? event->flags : 0;
    if (flags & RECORD_LACKS_DETAILS &&
        (read->needs.frame_fields & (FRAME_FIELD_MODULE | FRAME_FIELD_SOURCE) || read->mark_kernel ||
         read->mark_jit))
        message_note("results that were stored in format 1 know only the names of their frames");
    if (flags & RECORD_IS_ESTIMATED && (read->follows_symbols || read->weight == WEIGHT_SAMPLES))
        message_note(
            "format 1 counted samples only by file, so those of its stacks are estimated from their weights");
}

enum severity folder_input_tell(const struct selection *selection, const struct job_settings *settings)
{
    const struct state *state = &selection->folder->state;
    size_t faulty = selection->partial_files + selection->failed_files;

    tell_about_format_1(selection, settings);
    if (faulty)
        message_note("the batch could not read all of %zu file%s; '%s/" STATE_LEDGER "' says why", faulty,
                     plural(faulty), state->folder);
    if (state->is_from_copy)
        (settings->is_strict ? message_error : message_warning)(
            "%s: its catalogue is damaged, so the copy is used; the next batch mends it", state->folder);
    if (tell_losses(selection))
        return SEVERITY_LOSS;
    return state->is_from_copy ? SEVERITY_WARNING : SEVERITY_NOTE;
}

static void tell_about_events(const struct selection *selection)
{
    CLEANUP(buffer_deinit) struct buffer others = { 0 };
    struct slice counted = { 0 };
    size_t count = 0;

    vector_for_each (event, &selection->events) {
        if (event->is_chosen)
            counted = event->name;
        else if (count++ < ITEMS_NAMED)
            buffer_printf(&others, "%s'%.*s'", others.len ? ", " : "", SLICE_ARGS(event->name));
    }
    wording_count_the_unnamed(&others, count);
    if (count)
        message_note("counted '%.*s' and left out %s; choose with --event-filter", SLICE_ARGS(counted),
                     buffer_string(&others));
}

static enum severity tell_about_units(struct unit_set units, const struct job_settings *settings)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    if (!unit_set_is_mixed(&units))
        return SEVERITY_NOTE;
    weight_unit_describe(&text, units.first);
    buffer_append_string(&text, " and ");
    weight_unit_describe(&text, units.second);
    (settings->is_strict ? message_error : message_warning)(
        "the files have different units, %s, so only their shares compare; --weight=samples counts all alike",
        buffer_string(&text));
    return SEVERITY_WARNING;
}

enum severity folder_input_tell_of_shares(const struct selection *const *selections, size_t count,
                                          const struct job_settings *settings, struct weight_unit *unit)
{
    const struct selection *most_varied = selections[0];
    enum severity worst = SEVERITY_NOTE;
    struct unit_set units = { 0 };

    for (size_t i = 0; i < count; i++) {
        enum severity severity = folder_input_tell(selections[i], settings);

        worst = MAX_OF(worst, severity);
        most_varied = selections[i]->events.len > most_varied->events.len ? selections[i] : most_varied;
        vector_for_each (event, &selections[i]->events) {
            if (event->is_chosen && settings->read.weight != WEIGHT_SAMPLES)
                unit_set_merge(&units, &event->units);
        }
    }
    if (!settings->read.event_filter)
        tell_about_events(most_varied);
    *unit = units.first.kind && !unit_set_is_mixed(&units) ? units.first : UNIT_OF_SAMPLES;

    enum severity of_units = tell_about_units(units, settings);
    return MAX_OF(worst, of_units);
}

struct error *folder_input_read(struct profile *profile, const struct job_settings *settings, size_t input,
                                enum severity *severity)
{
    CLEANUP(folder_close) struct folder folder;
    CLEANUP(selection_deinit) struct selection selection = { 0 };
    struct shape shape;
    struct error *error = folder_input_open(&folder, settings->inputs.items[input], settings);

    if (error || (error = folder_input_select(&selection, &folder, &settings->where, settings)))
        return error;
    /* With several inputs, the event that counts may be another's default. */
    vector_for_each (event, &selection.events)
        event->is_chosen |= settings->inputs.len > 1 && !settings->read.event_filter;

    struct visit visit = folder_input_visit(&shape, &folder, profile->names, settings);
    shape.rewrite = NULL;
    if ((error = folder_profile_add(profile, &selection, visit, input)))
        return error;
    *severity = folder_input_tell(&selection, settings);
    return NULL;
}

bool folder_input_has_key(const struct job_settings *settings, const char *name)
{
    bool has_key = false;
    size_t key;

    vector_for_each (path, &settings->inputs) {
        if (has_key || !state_exists(*path))
            continue;

        CLEANUP(folder_close) struct folder folder;
        error_destroy(folder_open(&folder, *path));
        has_key = keys_find(&folder.state.facts.layout, slice_from_string(name), &key);
    }
    return has_key;
}
