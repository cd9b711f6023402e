#include "cli/job.h"

#include "cli/folder_input.h"
#include "cli/job_messages.h"
#include "cli/overwriting.h"
#include "pipeline/finish.h"

void job_init(struct job *job, const struct job_settings *settings)
{
    *job = (struct job){
        .settings = settings,
        .names = name_table_create(),
        .results = memory_zeroed(settings->inputs.len, sizeof(*job->results)),
    };
    pthread_mutex_init(&job->lock, NULL);
    profile_init(&job->profile, job->names);
    recent_samples_init(&job->recent, settings->window);
}

void job_deinit(struct job *job)
{
    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        outcome_deinit(&job->results[i].outcome);
        kept_text_deinit(&job->results[i].text);
    }
    free(job->results);
    profile_deinit(&job->profile);
    recent_samples_deinit(&job->recent);
    pthread_mutex_destroy(&job->lock);
    name_table_destroy(job->names);
}

static void take_stacks(void *context, size_t index, const struct format *format, struct profile *profile)
{
    struct job *job = context;

    job->arrivals += profile->tree.tallies.len > 0;
    pthread_mutex_lock(&job->lock);
    error_keep_first(&job->error, profile_absorb(&job->profile, profile));
    pthread_mutex_unlock(&job->lock);
}

static bool keeps_recent(const struct job *job)
{
    return job->settings->read.needs.early_samples && job->settings->read.needs.timeline;
}

static void take_samples(void *context, const struct stack_tree *tree, const struct timed_sample *samples,
                         size_t len, const struct event_table *events)
{
    struct job *job = context;

    job->arrivals += len > 0;
    pthread_mutex_lock(&job->lock);
    recent_samples_add(&job->recent, tree, samples, len, events);
    pthread_mutex_unlock(&job->lock);
}

static void take_result(void *context, struct input_result *result)
{
    struct job *job = context;

    if (result->profile && job->take_apart)
        job->take_apart(job->apart_context, result);
    else if (result->profile)
        take_stacks(job, result->index, result->format, result->profile);
    job->results[result->index] = *result;
    job->results[result->index].profile = NULL;
    *result = (struct input_result){ 0 };
}

static void show_progress(void *context, uint64_t bytes_done)
{
    struct job *job = context;

    if (job->tick)
        job->tick(job->tick_context);
    else
        progress_show(&job->progress, bytes_done);
}

/* Leaves out the inputs whose path is NULL. */
static struct error *run_engine(struct job *job, const char *const *paths)
{
    const struct job_settings *settings = job->settings;
    bool shows_progress = !settings->is_quiet && progress_is_possible();
    struct read_options read = settings->read;
    bool joins_inputs = settings->inputs.len > 1 && !job->take_apart && !read.needs.early_samples;
    CLEANUP(profile_deinit) struct profile joined;

    profile_init(&joined, job->names);
    /* With several inputs, the default of one may be an event that another has as a secondary one. */
    read.only_default_event = settings->inputs.len == 1 && !settings->keeps_all_events;
    if (shows_progress)
        progress_init(&job->progress, &settings->inputs);

    struct error *error = engine_run(&(struct engine_job){
        .paths = paths,
        .path_count = settings->inputs.len,
        .options = &read,
        .format = settings->input_format,
        .names = job->names,
        .threads = settings->threads,
        .chunk_size = settings->chunk_size,
        .finished = take_result,
        .joined = joins_inputs ? &joined : NULL,
        .overflow = settings->read.needs.early_samples ? take_stacks : NULL,
        .take_samples = keeps_recent(job) ? take_samples : NULL,
        .progress = shows_progress || job->tick ? show_progress : NULL,
        .context = job,
    });
    progress_deinit(&job->progress);
    if (job->end_ticks)
        job->end_ticks(job->tick_context);
    if (joins_inputs)
        error_keep_first(&job->error, profile_absorb(&job->profile, &joined));
    if (keeps_recent(job))
        recent_samples_copy(&job->recent, &job->profile);
    error_keep_first(&error, job->error);
    job->error = NULL;
    return error;
}

struct error *job_read_apart(struct job *job, void (*take)(void *context, struct input_result *result),
                             void *context)
{
    job->take_apart = take;
    job->apart_context = context;
    job->stats.start = stage_mark_now();

    struct error *error = run_engine(job, job->settings->inputs.items);
    job->stats.read_end = stage_mark_now();
    return error;
}

/* `of_folders` gets the worst that has been told of the folders of batches. */
static struct error *read_inputs(struct job *job, enum severity *of_folders)
{
    static const struct format folder_format = { "batch", "the folder of a batch",
                                                 .empty_hint = "its ledger says why" };
    const string_vector *inputs = &job->settings->inputs;
    CLEANUP(memory_release) const char **paths = memory_zeroed(inputs->len, sizeof(*paths));
    bool has_files = false;

    for (size_t i = 0; i < inputs->len; i++) {
        if (!state_exists(inputs->items[i])) {
            paths[i] = inputs->items[i];
            has_files = true;
            continue;
        }

        enum severity severity = SEVERITY_NOTE;
        struct error *error = folder_input_read(&job->profile, job->settings, i, &severity);
        if (error)
            return error;
        job->results[i] = (struct input_result){ i, &folder_format, .outcome.lines = 1 };
        *of_folders = MAX_OF(*of_folders, severity);
    }
    return has_files ? run_engine(job, paths) : NULL;
}

enum event_choice job_event_choice(const struct job_settings *settings)
{
    if (settings->keeps_all_events)
        return EVENTS_APART;
    return settings->read.event_filter ? EVENTS_JOINED : EVENTS_FIRST;
}

static struct finish_options finish_options(const struct job_settings *settings)
{
    return (struct finish_options){ &settings->read, &settings->rewrite, job_event_choice(settings),
                                    job_settings_threads(settings) };
}

struct error *job_take_snapshot(struct job *job, struct profile *copy)
{
    struct finish_options options = finish_options(job->settings);
    CLEANUP(outcome_deinit) struct outcome notes = { 0 };
    id_vector places = { 0 };

    profile_init(copy, job->names);
    pthread_mutex_lock(&job->lock);
    stack_tree_merge(&copy->tree, &job->profile.tree, &places);
    event_table_merge(&copy->events, &job->profile.events);
    if (keeps_recent(job)) {
        event_table_merge(&copy->events, &job->recent.events);
        recent_samples_copy(&job->recent, copy);
    }
    pthread_mutex_unlock(&job->lock);

    struct error *error = finish_profile(copy, &options, &notes);
    vector_deinit(&places);
    return error ? error : profile_select(copy, options.choice);
}

struct error *job_finish_profile(const struct job_settings *settings, struct profile *profile,
                                 unsigned threads, struct outcome *notes)
{
    static const struct note_kind rounding = { "the weights of ", " had fractions, and are rounded" };
    struct finish_options options = finish_options(settings);

    options.threads = threads;

    struct error *error = finish_profile(profile, &options, notes);
    if (!error)
        error = profile_select(profile, options.choice);

    uint64_t rounded = error ? 0 : profile_round(profile);
    if (rounded)
        outcome_note(notes, &rounding, rounded == 1 ? "stack" : "stacks", rounded);
    return error;
}

static struct error *finish(struct job *job, struct outcome *notes)
{
    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        vector_for_each (note, &job->results[i].outcome.notes) {
            if (!job->results[i].outcome.refusal)
                outcome_note(notes, note->kind, note->item, note->count);
        }
    }
    return job_finish_profile(job->settings, &job->profile, job_settings_threads(job->settings), notes);
}

/* What could not be read of an input would be gone for good. */
static struct error *check_replaced_inputs(const struct job *job)
{
    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        const struct outcome *outcome = &job->results[i].outcome;

        if ((outcome->refusal || outcome->loss) && overwriting_replaces(job->settings, i))
            return error_create(ERROR_FAILED,
                                "no result is written, as it would replace '%s', which was not read whole",
                                job->settings->output);
    }
    return NULL;
}

enum exit_status job_read(struct job *job)
{
    const struct job_settings *settings = job->settings;
    CLEANUP(outcome_deinit) struct outcome notes = { 0 };
    size_t refused = 0;

    job->stats.start = stage_mark_now();

    enum severity of_folders = SEVERITY_NOTE;
    struct error *error = read_inputs(job, &of_folders);
    job->stats.read_end = stage_mark_now();
    if (error)
        return message_status(error, STATUS_NO_RESULT);

    enum severity of_inputs = job_tell_about_inputs(settings, job->results);
    of_inputs = MAX_OF(of_inputs, of_folders);
    for (size_t i = 0; i < settings->inputs.len; i++)
        refused += job->results[i].outcome.refusal != NULL;
    if (refused == settings->inputs.len)
        return STATUS_NO_RESULT;
    error = check_replaced_inputs(job);
    if (!error)
        error = finish(job, &notes);
    if (error)
        return message_status(error, STATUS_NO_RESULT);

    enum severity of_notes = job_tell_notes(settings, &notes);
    if (settings->is_strict && MAX_OF(of_inputs, of_notes) >= SEVERITY_WARNING) {
        message_error("no result is written, because of --strict");
        return STATUS_NO_RESULT;
    }
    if (refused)
        message_error("the result lacks %zu of %zu inputs", refused, settings->inputs.len);
    job->stats.merge_end = stage_mark_now();
    job->stats.total = profile_total(&job->profile);
    job->stats.stacks = job->profile.tree.tallies.len;
    job_tell_about_time(settings, job->results);
    job_tell_about_result(settings, &job->profile, job_first_format(job), notes.notes.len > 0);
    return of_inputs >= SEVERITY_LOSS ? STATUS_INPUT_LOST : STATUS_OK;
}

enum exit_status job_start(struct job *job, struct error *error, struct output_file *output)
{
    if (!error)
        error = overwriting_check(job->settings, job->settings->output, job->settings->is_mergeable);
    if (!error)
        error = output_file_open(output, job->settings->output);
    return error ? message_status(error, STATUS_NO_RESULT) : job_read(job);
}

bool job_has_read(const struct job *job, size_t input)
{
    return job->results[input].outcome.lines && !job->results[input].outcome.refusal;
}

const struct format *job_first_format(const struct job *job)
{
    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        if (job_has_read(job, i))
            return job->results[i].format;
    }
    return NULL;
}

enum exit_status job_finish(const struct job *job, struct error *error, struct output_file *output,
                            enum exit_status status)
{
    if (!error)
        error = output_file_commit(output);
    if (!error && output->is_terminal && output->is_picture)
        message_note(
            "that was an SVG picture; write it to a file with -o FILE.svg, and open that in a browser");
    if (!error && job->settings->shows_stats)
        job_print_stats(&job->stats, job->settings, job->results, &job->profile.events);
    return message_status(error, status);
}
