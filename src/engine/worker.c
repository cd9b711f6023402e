#include "engine/worker.h"

#include "base/clock.h"
#include "base/threshold.h"
#include "engine/worker_pool.h"

/* The workers share these budgets, so that memory hardly depends on how many there are. */
#define CACHE_BUDGET (96 * MIB)
#define CACHE_SHARE_MAX THRESHOLD(12 * MIB, 12 * KIB)
/* Memory per tree node, side arrays included. The trees together get the same budget as the caches. */
#define NODE_BYTES 48
#define NODE_SHARE_MIN THRESHOLD((size_t)32 << 10, 16)
#define NODE_SHARE_MAX THRESHOLD((size_t)512 << 10, 256)

void worker_init(struct worker *worker, const struct engine_job *job, _Atomic uint64_t *bytes_done)
{
    size_t budget = job->memory_limit ? MIN_OF(job->memory_limit / 2, CACHE_BUDGET) : CACHE_BUDGET;

    *worker = (struct worker){
        .job = job,
        .bytes_done = bytes_done,
        .node_share_max = job->options->needs.early_samples
                              ? 0
                              : MIN_OF(budget / NODE_BYTES / job->threads, NODE_SHARE_MAX),
    };
    worker->node_share = MIN_OF(NODE_SHARE_MIN, worker->node_share_max);
    collector_init(&worker->collector, job->options, job->names,
                   MIN_OF(budget / job->threads, CACHE_SHARE_MAX));
}

static void use_format(struct worker *worker, const struct format *format)
{
    if (format == worker->format)
        return;
    if (worker->format && worker->format->parser_destroy)
        worker->format->parser_destroy(worker->parser);
    worker->format = format;
    worker->collector.field_hints = format ? format->field_hints : NULL;
    worker->parser =
        format && format->parser_create ? format->parser_create(&worker->collector) : &worker->collector;
}

void worker_deinit(struct worker *worker)
{
    use_format(worker, NULL);
    collector_deinit(&worker->collector);
    chunk_slot_deinit(&worker->slot);
    vector_deinit(&worker->unmoved);
}

static uint64_t count_lines(struct slice text)
{
    uint64_t count = 0;

    for (; text.len; count++)
        slice_take_until(&text, '\n');
    return count;
}

/* The length of the text before its first line that is longer than LINE_LIMIT. Jumps ahead by that limit each
 * time, so it need not look at every line. */
static size_t len_before_long_line(struct slice text)
{
    struct slice rest = text;

    while (rest.len > LINE_LIMIT + 1) {
        size_t room = LINE_LIMIT + 1 + (rest.data[LINE_LIMIT] == '\r');
        size_t stride = slice_whole_lines(slice_head(rest, room)).len;

        if (!stride)
            return text.len - rest.len;
        rest = slice_skip(rest, stride);
    }
    return text.len;
}

static void refuse_line_after(struct worker *worker, struct slice lines)
{
    outcome_refuse(&worker->collector.outcome, count_lines(lines) + 1, LINE_LIMIT_MESSAGE);
}

static size_t parse_text(struct worker *worker, const struct chunk *chunk)
{
    size_t len = len_before_long_line(chunk->text);

    if (len == chunk->text.len)
        return worker->format->text->parse(worker->parser, chunk);
    refuse_line_after(worker, slice_head(chunk->text, len));
    return 0;
}

static void open_on_first_turn(struct worker *worker, struct open_input *input)
{
    const struct engine_job *job = worker->job;
    struct outcome outcome = { 0 };

    if (input->is_opened)
        return;
    input->is_opened = true;
    outcome.refusal = reader_open(&input->reader, job, input->index);
    if (job->options->needs.text && !outcome.refusal && input->reader.format && input->reader.format->text)
        outcome.refusal = kept_text_init(&input->text, &input->reader.input);
    merger_add_outcome(&input->merger, input->chunks_taken++, &outcome);
}

static void pass_on_overflow(void *context, struct profile *profile)
{
    struct worker *worker = context;

    worker->job->overflow(worker->job->context, worker->collector.input, worker->format, profile);
}

/* Merges the worker's tree into the input's. A small tree fits the CPU's cache, so the limit on its size is
 * doubled only if most of its nodes had been merged before. */
static void give_up_tree(struct worker *worker, struct merger *merger)
{
    double start = clock_seconds();
    size_t nodes = worker->collector.tree.nodes.len;
    size_t added = merger_add_tree(merger, &worker->collector.tree, &worker->unmoved);

    if (nodes > worker->node_share && added < nodes / 4)
        worker->node_share = MIN_OF(worker->node_share * 2, worker->node_share_max);
    worker_pool_count_work(start);
}

static void pass_on_samples(struct worker *worker)
{
    struct collector *collector = &worker->collector;

    if (!worker->job->take_samples)
        return;
    worker->job->take_samples(worker->job->context, &collector->tree, collector->timed.items,
                              collector->timed.len, &collector->outcome.events);
    collector->timed.len = 0;
    stack_tree_clear(&collector->tree);
}

/* Gives the merger the timed samples so far, and the tree if it has more than `node_share` nodes. */
static void hand_over(struct worker *worker)
{
    struct collector *collector = &worker->collector;
    struct merger *merger = &worker->input->merger;

    if (collector->timed.len)
        merger_add_timed_samples(merger, collector->timed.items, collector->timed.len, &worker->unmoved);
    collector->timed.len = 0;
    if (collector->tree.nodes.len <= worker->node_share)
        return;
    give_up_tree(worker, merger);
    if (worker->job->overflow)
        merger_shed_tree(merger, worker->job->node_limit, pass_on_overflow, worker);
}

/* The caller holds the lock `input->turn`. */
static void report_progress(struct worker *worker)
{
    struct open_input *input = worker->input;

    *worker->bytes_done += reader_progress(&input->reader) - input->bytes_reported;
    input->bytes_reported = reader_progress(&input->reader);
}

static void pause_whole_reading(void *context)
{
    pass_on_samples(context);
    hand_over(context);
    report_progress(context);
}

static void read_whole(struct worker *worker, struct reader *reader)
{
    struct collector *collector = &worker->collector;

    collector->pause = (struct collector_pause){ pause_whole_reading, worker };
    worker->format->whole->read(worker->parser, &reader->input);
    collector->pause = (struct collector_pause){ 0 };
    /* An input with no lines would pass for an empty one. */
    collector->outcome.lines = MAX_OF(collector->outcome.lines, 1);
    reader_end_whole(reader);
}

/* Takes a chunk, and parses it at once if the next chunk's start depends on that. */
static bool take_turn(struct worker *worker, struct open_input *input, uint64_t *number)
{
    struct chunk_slot *slot = &worker->slot;
    struct reader *reader = &input->reader;

    open_on_first_turn(worker, input);
    if (reader->has_ended || input->merger.is_refused)
        return false;
    use_format(worker, reader->format);
    *number = input->chunks_taken++;
    if (reader->format->whole)
        read_whole(worker, reader);
    else
        reader_take_chunk(reader, slot, &worker->collector.outcome);
    if (reader->format->text && slot->chunk.end == CHUNK_OPEN) {
        if (!reader_resume(reader, slot, parse_text(worker, &slot->chunk)))
            refuse_line_after(worker, slot->chunk.text);
        reader->has_ended |= worker->collector.outcome.refusal != NULL;
    }
    report_progress(worker);
    return true;
}

/* Loads and parses the chunk. Runs without the lock `input->turn`, so workers do this in parallel. */
static void parse_slot(struct worker *worker, struct reader *reader)
{
    struct chunk_slot *slot = &worker->slot;
    struct outcome *outcome = &worker->collector.outcome;

    if (worker->format->chunks)
        worker->format->chunks->parse(worker->parser, &slot->chunk);
    if (!worker->format->text)
        return;
    if (!slot->is_loaded)
        outcome->refusal = reader_load(reader, slot);
    if (slot->chunk.end != CHUNK_OPEN && !outcome->refusal)
        parse_text(worker, &slot->chunk);
}

/* The samples of a timeline cannot overflow, so they need the table to the end. */
static bool must_stop_for_names(const struct worker *worker)
{
    const struct engine_job *job = worker->job;

    return job->name_limit && name_table_memory(job->names) > job->name_limit && !worker->format->whole &&
           !job->options->needs.timeline && !merger_has_timeline(&worker->input->merger);
}

bool worker_read_input(struct worker *worker, struct open_input *input)
{
    worker->input = input;
    worker->collector.input = input->index;
    worker->slot.boundary = 0;
    do {
        uint64_t number;

        pthread_mutex_lock(&input->turn);
        bool has_chunk = take_turn(worker, input, &number);
        pthread_mutex_unlock(&input->turn);
        if (!has_chunk) {
            give_up_tree(worker, &input->merger);
            return true;
        }

        double start = clock_seconds();
        parse_slot(worker, &input->reader);
        worker_pool_count_work(start);
        pass_on_samples(worker);
        merger_add_outcome(&input->merger, number, &worker->collector.outcome);
        hand_over(worker);
        start = clock_seconds();
        reader_probe(&input->reader, &worker->slot);
        worker_pool_count_work(start);
    } while (!must_stop_for_names(worker));
    give_up_tree(worker, &input->merger);
    merger_shed_tree(&input->merger, 0, pass_on_overflow, worker);
    return false;
}
