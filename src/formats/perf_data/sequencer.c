#include "formats/perf_data/sequencer.h"

#include <stdio.h>
#include <sys/stat.h>

#include "formats/perf_data/counters.h"
#include "formats/perf_data/deferred_chains.h"
#include "formats/perf_data/machine.h"
#include "formats/perf_data/record_stream.h"
#include "formats/perf_data/tracing_data.h"
#include "symbols/unwinder.h"

struct queued_record {
    uint64_t time;
    size_t offset, len; /* in `queued_bytes` */
};

struct sequencer {
    const struct read_options *options;
    struct record_stream stream;
    struct machine machine;
    bool has_ended;

    struct buffer queued_bytes, spare_bytes;
    VECTOR(struct queued_record) queue;
    size_t delivered, due; /* counts of queued records; those that are due come first, in time order */
    uint64_t latest, latest_of_last_round;

    struct counters counters;
    struct deferred_chains deferred;
    uint64_t samples, start_time;
    uint64_t lost[2]; /* by LOST_SAMPLES and by LOST records, which may both count the same loss */

    struct buffer *chunk;
    struct outcome *outcome;
};

struct error *sequencer_open(struct input *input, const char *path, const struct read_options *options,
                             void **context)
{
    static const struct debug_paths usual_paths;
    struct sequencer *self = *context = memory_new(struct sequencer);

    struct stat status;

    self->options = options;
    self->deferred.last_number = &self->samples;
    self->machine = (struct machine){ &self->stream.metadata,
                                      options->debug_paths ? options->debug_paths : &usual_paths };
    if (strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode))
        self->machine.recorded_at = status.st_mtim;
    return record_stream_open(&self->stream, input, path);
}

void sequencer_close(void *context)
{
    struct sequencer *self = context;

    deferred_chains_deinit(&self->deferred);
    machine_deinit(&self->machine);
    record_stream_close(&self->stream);
    buffer_deinit(&self->queued_bytes);
    buffer_deinit(&self->spare_bytes);
    vector_deinit(&self->queue);
    counters_deinit(&self->counters);
    free(self);
}

static const struct unwind_machine *machine_for(const struct metadata *metadata, const struct attr *attr)
{
    /* An unfinished recording names no machine, but perf samples other registers on each. */
    bool has_arm_mask = attr->user_registers >> 32 & 1 || attr->user_registers == UINT64_C(1)
                                                                                      << unwind_aarch64.link;

    if (metadata->machine ? !strcmp(metadata->machine, "x86_64") : attr->user_registers == 0xff0fff)
        return &unwind_x86_64;
    return (metadata->machine ? !strcmp(metadata->machine, "aarch64") : has_arm_mask) ? &unwind_aarch64
                                                                                      : NULL;
}

static inline void start_using(struct sequencer *self, struct attr *attr)
{
    if (LIKELY(attr->is_in_use))
        return;
    attr->machine = machine_for(&self->stream.metadata, attr);
    attr->is_in_use = true;
}

/* Sets the comm and the user space, which it does not hold, from the ids. */
static inline void describe_thread(struct sequencer *self, struct prepared_record *prepared)
{
    const struct machine_task *task = machine_task(&self->machine, prepared->tid);

    if (task->has_comm)
        memcpy(prepared->comm, task->comm, sizeof(task->comm));
    else
        snprintf(prepared->comm, sizeof(prepared->comm), ":%d", prepared->tid);
    prepared->user = machine_task(&self->machine, prepared->pid)->space;
}

/* perf's BPF program writes the tid before the pid, unlike perf itself. Only a process has mappings, so this
 * goes by them and stays right if perf changes the order. */
static bool has_swapped_ids(struct sequencer *self, const struct record_fields *fields)
{
    return fields->time < SUMMED_WAIT_TIME && !machine_task(&self->machine, fields->pid)->space &&
           machine_task(&self->machine, fields->tid)->space;
}

static void emit(struct sequencer *self, struct slice record, struct attr *attr, struct attr *event,
                 const struct record_fields *fields)
{
    if (UNLIKELY(self->machine.has_jit_dumps))
        machine_follow_jit(&self->machine, fields->pid, fields->time);
    if (!self->samples++)
        self->start_time = fields->time;
    start_using(self, event);

    struct prepared_record prepared = { .attr = attr,
                                        .event = event,
                                        .kernel = address_space_hold(self->machine.kernel_space),
                                        .period = fields->period,
                                        .number = self->samples,
                                        .start_time = self->start_time,
                                        .pid = fields->pid,
                                        .tid = fields->tid,
                                        .len = (uint32_t)record.len };
    if (UNLIKELY(attr->is_wait_in_raw) && has_swapped_ids(self, fields)) {
        prepared.pid = fields->tid;
        prepared.tid = fields->pid;
    }
    describe_thread(self, &prepared);
    address_space_hold(prepared.user);
    if (UNLIKELY(attr->defers_chain) && record_chain_cookie(fields->chain)) {
        deferred_chains_add_sample(&self->deferred, prepared, record, record_chain_cookie(fields->chain),
                                   self->chunk);
        return;
    }
    buffer_append(self->chunk, (struct slice){ (const char *)&prepared, sizeof(prepared) });
    buffer_append(self->chunk, record);
}

/* A sample that reads a group's counters is one sample for each that has risen. */
static void emit_counters(struct sequencer *self, struct slice record, struct attr *attr,
                          struct record_fields *fields)
{
    int32_t tid = attr->counts_per_thread ? fields->tid : COUNTER_SHARED;

    start_using(self, attr);
    for (uint64_t value, id; record_take_counter(attr, &fields->counters, &value, &id);) {
        struct attr *event = metadata_attr_by_id(&self->stream.metadata, id);

        fields->period = counters_advance(&self->counters, id, tid, value);
        if (event && fields->period)
            emit(self, record, attr, event, fields);
    }
}

/* A damaged one is passed over, and its samples are then told as lacking their chain. */
static void add_deferred_chain(struct sequencer *self, const struct attr *attr, struct slice record)
{
    struct bytes body = { slice_skip(record, RECORD_HEADER_LEN) };
    uint64_t cookie = bytes_number(&body, 8);
    struct slice chain = bytes_take(&body, bytes_number(&body, 8), 8);
    struct record_fields fields;

    if (body.is_short || !attr || !record_decode(attr, record, &fields))
        return;

    struct prepared_record now = { .pid = fields.pid, .tid = fields.tid };
    describe_thread(self, &now);
    deferred_chains_add_chain(&self->deferred, &now, cookie, chain, self->chunk);
}

static void apply(struct sequencer *self, const struct attr *attr, struct slice record)
{
    if (record_type(record) == RECORD_DEFERRED_CHAIN)
        add_deferred_chain(self, attr, record);
    else if (record_type(record) == PERF_RECORD_FORK)
        counters_start_thread(&self->counters, (int32_t)number_at(record, 16, 4));
    machine_apply(&self->machine, record);
}

static void deliver(struct sequencer *self, struct slice record)
{
    struct attr *attr = metadata_attr_of(&self->stream.metadata, record);
    uint32_t type = record_type(record);
    bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
    struct record_fields fields;

    if (type != PERF_RECORD_SAMPLE && !(is_switch && self->options->is_off_cpu))
        apply(self, attr, record);
    else if (!attr || !record_decode(attr, record, &fields))
        outcome_lose(self->outcome, 0,
                     "the recording is corrupt, and samples that cannot be decoded are dropped");
    else if (fields.counters.len && attr->read_format & PERF_FORMAT_ID)
        emit_counters(self, record, attr, &fields);
    else
        emit(self, record, attr, attr, &fields);
}

static int compare_times(const void *left, const void *right)
{
    const struct queued_record *a = left, *b = right;

    return a->time != b->time ? ORDER_OF(a->time, b->time) : ORDER_OF(a->offset, b->offset);
}

static void make_due(struct sequencer *self, uint64_t until)
{
    vector_sort(&self->queue, compare_times);
    while (self->due < self->queue.len && self->queue.items[self->due].time <= until)
        self->due++;
}

static struct slice queued(const struct sequencer *self, size_t index)
{
    return (struct slice){ self->queued_bytes.data + self->queue.items[index].offset,
                           self->queue.items[index].len };
}

static void drop_delivered(struct sequencer *self)
{
    struct buffer kept = self->spare_bytes;

    kept.len = 0;
    for (size_t i = self->due; i < self->queue.len; i++) {
        struct slice record = queued(self, i);

        self->queue.items[i - self->due] =
            (struct queued_record){ self->queue.items[i].time, kept.len, record.len };
        buffer_append(&kept, record);
    }
    self->queue.len -= self->due;
    self->delivered = self->due = 0;
    self->spare_bytes = self->queued_bytes;
    self->queued_bytes = kept;
}

static void take_record(struct sequencer *self, struct slice record)
{
    const struct attr *attr = metadata_attr_of(&self->stream.metadata, record);
    uint32_t type = record_type(record);
    struct record_fields fields;

    if (type == RECORD_FINISHED_ROUND && !self->stream.has_parts) {
        make_due(self, self->latest_of_last_round);
        self->latest_of_last_round = self->latest;
    } else if (type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES) {
        if (type == PERF_RECORD_LOST || !(record_misc(record) & MISC_DROPPED_BY_FILTER))
            self->lost[type == PERF_RECORD_LOST] += number_at(record, type == PERF_RECORD_LOST ? 16 : 8, 8);
    } else if (type < RECORD_ATTR && (!attr || !record_decode(attr, record, &fields) || !fields.time)) {
        deliver(self, record);
    } else if (type < RECORD_ATTR) {
        self->latest = MAX_OF(self->latest, fields.time);
        vector_push(&self->queue, (struct queued_record){ fields.time, self->queued_bytes.len, record.len });
        buffer_append(&self->queued_bytes, record);
    }
}

static void conclude(struct sequencer *self)
{
    const struct error *failure = self->stream.failure;

    self->has_ended = true;
    make_due(self, UINT64_MAX);
    if (failure)
        error_keep_first(
            &self->outcome->loss,
            error_create(failure->kind, "%s; the whole samples that were read count", failure->message));
    if (self->stream.loss)
        outcome_lose(self->outcome, 0, self->stream.loss);
    else if (self->stream.metadata.has_damaged_tracing_data)
        tracing_data_note_damage(self->outcome);
    outcome_add_lost_samples(self->outcome, MAX_OF(self->lost[0], self->lost[1]));
}

bool sequencer_next_chunk(void *context, size_t size, struct buffer *chunk, struct outcome *outcome)
{
    struct sequencer *self = context;

    self->chunk = chunk;
    self->outcome = outcome;
    while (chunk->len < size && !outcome->refusal) {
        if (self->stream.has_trace) {
            outcome_refuse(outcome, 0,
                           "it holds a hardware trace, such as Intel PT or CoreSight; try: perf script -i "
                           "FILE --itrace=i100usg | foldstack");
        } else if (self->delivered < self->due) {
            deliver(self, queued(self, self->delivered++));
        } else if (self->has_ended) {
            deferred_chains_finish(&self->deferred, chunk);
            return false;
        } else if (self->due) {
            drop_delivered(self);
            /* A live report gets these samples now, as the next read may block. */
            if (self->options->needs.early_samples)
                return true;
        } else {
            struct slice record = record_stream_next(&self->stream);

            if (record.len)
                take_record(self, record);
            else
                conclude(self);
        }
    }
    return true;
}
