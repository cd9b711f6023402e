#include "cli/job.h"

#include <inttypes.h>

#include "analysis/finish.h"
#include "cli/job_messages.h"
#include "cli/overwriting.h"

void job_init(struct job *job, const struct job_settings *settings)
{
    *job = (struct job){
        .settings = settings,
        .names = name_table_create(),
        .results = memory_zeroed(settings->inputs.len, sizeof(*job->results)),
    };
    pthread_mutex_init(&job->lock, NULL);
    profile_init(&job->profile, job->names);
}

void job_deinit(struct job *job)
{
    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        findings_deinit(&job->results[i].findings);
        kept_text_deinit(&job->results[i].text);
    }
    free(job->results);
    profile_deinit(&job->profile);
    pthread_mutex_destroy(&job->lock);
    name_table_destroy(job->names);
}

static void take_stacks(void *context, size_t index, const struct format *format, struct profile *profile)
{
    struct job *job = context;

    pthread_mutex_lock(&job->lock);
    error_keep_first(&job->error, profile_absorb(&job->profile, profile));
    pthread_mutex_unlock(&job->lock);
}

static void take_result(void *context, struct input_result *result)
{
    struct job *job = context;

    if (result->profile)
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

static struct error *run_engine(struct job *job)
{
    const struct job_settings *settings = job->settings;
    bool shows_progress = !settings->is_quiet && progress_is_possible();

    if (shows_progress)
        progress_init(&job->progress, &settings->inputs);

    struct error *error = engine_run(&(struct engine_job){
        .paths = settings->inputs.items,
        .path_count = settings->inputs.len,
        .options = &settings->read,
        .format = settings->input_format,
        .names = job->names,
        .threads = settings->threads,
        .chunk_size = settings->chunk_size,
        .keeps_text = settings->keeps_text,
        .finished = take_result,
        .overflow = settings->read.is_live ? take_stacks : NULL,
        .progress = shows_progress || job->tick ? show_progress : NULL,
        .context = job,
    });
    progress_deinit(&job->progress);
    error_keep_first(&error, job->error);
    job->error = NULL;
    return error;
}

static enum event_choice event_choice(const struct job_settings *settings)
{
    if (settings->keeps_all_events)
        return EVENTS_APART;
    return settings->read.event_filter ? EVENTS_JOINED : EVENTS_FIRST;
}

static struct finish_options finish_options(const struct job_settings *settings)
{
    return (struct finish_options){ &settings->read, &settings->rewrite, &settings->debug_paths,
                                    event_choice(settings), job_settings_threads(settings) };
}

struct error *job_take_snapshot(struct job *job, struct profile *copy)
{
    struct finish_options options = finish_options(job->settings);
    struct finish_remarks remarks = { 0 };
    id_vector places = { 0 };

    profile_init(copy, job->names);
    pthread_mutex_lock(&job->lock);
    stack_tree_merge(&copy->tree, &job->profile.tree, &places);
    event_table_merge(&copy->events, &job->profile.events);
    pthread_mutex_unlock(&job->lock);

    struct error *error = finish_profile(copy, &options, &remarks);
    vector_deinit(&places);
    vector_deinit(&remarks.problems);
    return error ? error : profile_select(copy, options.choice);
}

static struct error *finish(struct job *job)
{
    const struct job_settings *settings = job->settings;
    struct finish_options options = finish_options(settings);
    struct finish_remarks remarks = { 0 };
    struct error *error = finish_profile(&job->profile, &options, &remarks);

    if (!error && remarks.unmeasured)
        message_note(settings->read.is_off_cpu ? "left out %" PRIu64 " wait%s whose end is not known"
                                               : "left out %" PRIu64
                                                 " thread%s with no earlier dump to measure from",
                     remarks.unmeasured, plural(remarks.unmeasured));
    job_tell_about_modules(&remarks.problems, &settings->debug_paths);
    vector_deinit(&remarks.problems);
    if (!error)
        error = profile_select(&job->profile, event_choice(settings));

    uint64_t rounded = error ? 0 : profile_round(&job->profile);
    if (rounded)
        message_note("the weights of %" PRIu64 " stack%s had fractions, and are rounded", rounded,
                     plural(rounded));
    return error;
}

/* What could not be read of an input would be gone for good. */
static struct error *check_replaced_inputs(const struct job *job)
{
    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        const struct findings *findings = &job->results[i].findings;

        if ((findings->refusal || findings->loss) && overwriting_replaces(job->settings, i))
            return error_create(ERROR_FAILED,
                                "no result is written, as it would replace '%s', which was not read whole",
                                job->settings->output);
    }
    return NULL;
}

enum exit_status job_read(struct job *job)
{
    job->start = stage_mark_now();

    struct error *error = run_engine(job);
    job->read_end = stage_mark_now();
    if (error)
        return message_outcome(error, STATUS_NO_RESULT);

    enum exit_status status = job_tell_about_inputs(job);
    if (status == STATUS_NO_RESULT)
        return status;
    error = check_replaced_inputs(job);
    if (!error)
        error = finish(job);
    if (error)
        return message_outcome(error, STATUS_NO_RESULT);
    job->merge_end = stage_mark_now();
    job->total = profile_total(&job->profile);
    job->stacks = job->profile.tree.tallies.len;
    job_tell_about_result(job);
    return status;
}

enum exit_status job_start(struct job *job, struct error *error, struct output_file *output)
{
    if (!error)
        error = overwriting_check(job->settings, job->settings->output, job->settings->is_mergeable);
    if (!error)
        error = output_file_open(output, job->settings->output);
    return error ? message_outcome(error, STATUS_NO_RESULT) : job_read(job);
}

bool job_has_read(const struct job *job, size_t input)
{
    return job->results[input].findings.lines && !job->results[input].findings.refusal;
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
    if (!error && job->settings->shows_stats)
        job_print_stats(job);
    return message_outcome(error, status);
}
