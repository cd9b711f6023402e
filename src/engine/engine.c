#include "engine/engine.h"

#include "base/threshold.h"
#include "base/wording.h"
#include "engine/cpu_count.h"
#include "engine/input_queue.h"
#include "engine/worker.h"
#include "engine/worker_pool.h"

#define DEFAULT_CHUNK_SIZE THRESHOLD(512 * KIB, 2 * KIB)

struct engine {
    struct engine_job job;
    struct input_queue queue;
    _Atomic uint64_t bytes_done;
    struct shared_tree joined_stacks;
    pthread_mutex_t joined_lock; /* guards the timelines of `job.joined` */
};

/* No sample was found in the input. If its format was only a guess, or was forced and its lines were not
 * understood, refuses it as no profile. */
static void settle_doubt(const struct engine_job *job, struct reader *reader, struct outcome *outcome)
{
    /* If the stream broke before any sample, report that error: the input may well be a profile. */
    struct error **reason = reader->error ? &reader->error : &reader->doubt;

    if (reader->doubt) {
        if (outcome->refusal) {
            struct error *both =
                error_create((*reason)->kind, "%s (at line %llu: %s)", (*reason)->message,
                             (unsigned long long)outcome->refusal->line, outcome->refusal->message);

            error_destroy(outcome->refusal);
            outcome->refusal = both;
            return;
        }
        outcome->refusal = *reason;
        *reason = NULL;
    } else if (job->format && outcome->warning_count && !outcome->refusal) {
        outcome->refusal = error_create(ERROR_NO_PROFILE, "it is not %s", job->format->title);
    }
}

static struct error *describe_early_end(const struct reader *reader, uint64_t lines)
{
    const struct error *cause = reader->error;

    if (reader->format && !reader->format->text)
        return error_create(cause->kind, "%s; only the whole samples before that count", cause->message);
    return error_create(cause->kind, "%s; only the whole samples of the first %llu line%s count",
                        cause->message, (unsigned long long)lines, plural(lines));
}

/* An input that gave no frames at all fails, unless it has records and every line was understood. */
static void refuse_if_unread(const struct format *format, bool has_samples, struct outcome *outcome)
{
    const struct warning *first = outcome->warnings;

    if (!format || !format->unread_message || outcome->has_frames || outcome->refusal || outcome->loss)
        return;
    if (outcome->warning_count) {
        outcome->refusal = error_create(ERROR_FAILED, "%s; %s: '%s'", format->unread_message, first->problem,
                                        first->excerpt);
        outcome->refusal->line = first->line;
    } else if (!has_samples) {
        outcome->refusal = error_create(ERROR_FAILED, "%s; %s", format->unread_message, format->empty_hint);
    }
}

static void join_input(struct engine *engine, struct merger *merger)
{
    id_vector places = { 0 };

    shared_tree_join(&engine->joined_stacks, &merger->stacks, merger->profile.timelines.len ? &places : NULL);
    vector_for_each (timeline, &merger->profile.timelines) {
        timed_samples_move(timeline->samples, timeline->len, places.items);
        pthread_mutex_lock(&engine->joined_lock);
        vector_push(&engine->job.joined->timelines, *timeline);
        pthread_mutex_unlock(&engine->joined_lock);
    }
    merger->profile.timelines.len = 0;
    vector_deinit(&places);
}

static void report(struct engine *engine, struct open_input *input)
{
    const struct engine_job *job = &engine->job;
    struct merger *merger = &input->merger;
    struct input_result result = {
        .index = input->index,
        .format = input->reader.format,
        .caveat = input->reader.caveat,
        .text_bytes = input->reader.position,
        .outcome = merger->outcome,
        .profile = &merger->profile,
        .text = input->text,
    };
    struct outcome *outcome = &result.outcome;

    merger->outcome = (struct outcome){ 0 };
    input->text = (struct kept_text){ 0 };
    if (job->options->needs.timeline || merger->timeline.len) {
        merger->timeline.input = input->index;
        if (result.format)
            merger->timeline.traits = result.format->timeline;
        vector_push(&merger->profile.timelines, merger->timeline);
        merger->timeline = (struct timeline){ 0 };
    }
    vector_for_each (event, &outcome->events.events)
        outcome->samples_seen += event->seen;
    merger->profile.events = outcome->events;
    outcome->events = (struct event_table){ 0 };
    if (input->reader.error && !outcome->loss)
        outcome->loss = describe_early_end(&input->reader, outcome->lines);
    if (outcome->unclosed_braces > 0)
        outcome_lose(outcome, 0, "a document in it is cut short, so only its whole samples count");
    if (!merger->profile.events.events.len)
        settle_doubt(job, &input->reader, outcome);
    refuse_if_unread(input->reader.format, merger->profile.events.events.len, outcome);
    if (outcome->refusal)
        result.profile = NULL;
    else if (job->joined)
        join_input(engine, merger);
    else
        shared_tree_take(&merger->stacks, &merger->profile.tree);
    job->finished(job->context, &result);
    outcome_deinit(outcome);
    kept_text_deinit(&result.text);
}

static bool is_cancelled(const struct engine_job *job)
{
    return job->is_cancelled && *job->is_cancelled;
}

/* No input is begun in a table that is half full, so that small ones end without overflowing. */
static struct open_input *next_input(struct engine *engine)
{
    const struct engine_job *job = &engine->job;
    bool is_crowded = job->name_limit && name_table_memory(job->names) > job->name_limit / 2;

    return is_crowded || is_cancelled(job) ? NULL : input_queue_join(&engine->queue);
}

static void work(void *context)
{
    struct engine *engine = context;
    struct worker worker;

    worker_init(&worker, &engine->job, &engine->bytes_done);
    for (struct open_input *input; (input = next_input(engine));) {
        bool is_wanted = engine->job.paths[input->index];

        if (input_queue_leave(&engine->queue, input, !is_wanted || worker_read_input(&worker, input))) {
            if (is_wanted)
                report(engine, input);
            open_input_destroy(input);
        }
    }
    worker_deinit(&worker);
}

static void tick(void *context)
{
    struct engine *engine = context;

    engine->job.progress(engine->job.context, engine->bytes_done);
}

/* Limits are checked between chunks, and one with only new names takes many times its size. */
static size_t choose_chunk_size(size_t memory_per_thread)
{
    size_t size = memory_per_thread ? MAX_OF(memory_per_thread / 64, DEFAULT_CHUNK_SIZE / 16) : SIZE_MAX;

    return MIN_OF(size, DEFAULT_CHUNK_SIZE);
}

static void renew_names(struct engine *engine, size_t limit)
{
    struct engine_job *job = &engine->job;
    struct name_table *fresh = name_table_create();

    input_queue_move_names(&engine->queue, fresh);
    if (job->names)
        job->move_names(job->context, job->names, fresh);
    name_table_destroy(job->names);
    job->names = fresh;
    /* The names of events stay, however many they are, and must leave room for others. */
    job->name_limit = limit + 4 * name_table_memory(fresh);
}

struct error *engine_run(const struct engine_job *job)
{
    struct engine engine = { .job = *job, .joined_lock = PTHREAD_MUTEX_INITIALIZER };

    if (!job->threads)
        engine.job.threads = cpu_count();
    if (!job->chunk_size)
        engine.job.chunk_size = choose_chunk_size(job->memory_limit / engine.job.threads);
    shared_tree_init(&engine.joined_stacks);
    input_queue_init(&engine.queue, job->path_count, job->names);

    struct pool_task task = { engine.job.threads, work, job->progress ? tick : NULL, &engine };
    struct error *error = NULL;
    while (!error && !is_cancelled(job) && !input_queue_is_done(&engine.queue)) {
        if (job->name_limit)
            renew_names(&engine, job->name_limit);
        error = worker_pool_run(&task);
    }
    if (job->name_limit)
        name_table_destroy(engine.job.names);
    input_queue_deinit(&engine.queue);
    if (job->joined)
        shared_tree_take(&engine.joined_stacks, &job->joined->tree);
    shared_tree_deinit(&engine.joined_stacks);
    return error;
}
