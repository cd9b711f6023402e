#include "formats/perf_data/sequencer.h"

#include <stdio.h>
#include <sys/stat.h>

#include "formats/perf_data/record_stream.h"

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
    size_t delivered, due; /* of the queue, which is sorted as far as it is due */
    uint64_t latest, latest_of_last_round;

    struct id_map counter_indexes;
    VECTOR(uint64_t) counters; /* each id's last value */
    uint64_t samples, start_time;
    uint64_t lost[2]; /* perf may tell of one loss in two ways */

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
    self->machine = (struct machine){ &self->stream.metadata,
                                      options->debug_paths ? options->debug_paths : &usual_paths };
    if (strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode))
        self->machine.recorded_at = status.st_mtim;
    return record_stream_open(&self->stream, input, path);
}

void sequencer_close(void *context)
{
    struct sequencer *self = context;

    machine_deinit(&self->machine);
    record_stream_close(&self->stream);
    buffer_deinit(&self->queued_bytes);
    buffer_deinit(&self->spare_bytes);
    vector_deinit(&self->queue);
    vector_deinit(&self->counters);
    id_map_deinit(&self->counter_indexes);
    free(self);
}

static const struct unwind_machine *machine_for(const struct metadata *metadata, const struct attr *attr)
{
    /* A recording that was not finished names no machine, but each has a mask of its own. */
    if (metadata->machine ? !strcmp(metadata->machine, "x86_64") : attr->user_registers == 0xff0fff)
        return &unwind_x86_64;
    return (metadata->machine ? !strcmp(metadata->machine, "aarch64") : attr->user_registers >> 32 & 1)
               ? &unwind_aarch64
               : NULL;
}

static void emit(struct sequencer *self, struct slice record, struct attr *attr, struct attr *event,
                 const struct record_fields *fields)
{
    struct machine_task task = *machine_task(&self->machine, fields->tid);

    if (UNLIKELY(self->machine.has_jit_dumps))
        machine_follow_jit(&self->machine, fields->pid, fields->time);
    if (!self->samples++)
        self->start_time = fields->time;
    if (!event->is_in_use)
        event->is_in_use = true;

    struct prepared_record prepared = { attr,
                                        event,
                                        address_space_hold(machine_task(&self->machine, fields->pid)->space),
                                        address_space_hold(self->machine.kernel_space),
                                        fields->stack.len ? machine_for(&self->stream.metadata, attr) : NULL,
                                        fields->period,
                                        self->samples,
                                        self->start_time,
                                        (uint32_t)record.len };
    if (task.has_comm)
        memcpy(prepared.comm, task.comm, sizeof(task.comm));
    else
        snprintf(prepared.comm, sizeof(prepared.comm), ":%d", fields->tid);
    buffer_append(self->chunk, (struct slice){ (const char *)&prepared, sizeof(prepared) });
    buffer_append(self->chunk, record);
}

/* A sample that reads a group's counters is one sample for each that has risen. */
static void emit_counters(struct sequencer *self, struct slice record, struct attr *attr,
                          struct record_fields *fields)
{
    for (uint64_t value, id; record_take_counter(attr, &fields->counters, &value, &id);) {
        uint32_t index = id_map_intern(&self->counter_indexes, id, (uint32_t)self->counters.len + 1) - 1;
        struct attr *event = metadata_attr_by_id(&self->stream.metadata, id);

        if (index >= self->counters.len)
            vector_push(&self->counters, 0);
        fields->period = value - self->counters.items[index];
        self->counters.items[index] = value;
        if (event && fields->period)
            emit(self, record, attr, event, fields);
    }
}

static void deliver(struct sequencer *self, struct slice record)
{
    struct attr *attr = metadata_attr_of(&self->stream.metadata, record);
    uint32_t type = record_type(record);
    bool is_switch = type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE;
    struct record_fields fields;

    if (type != PERF_RECORD_SAMPLE && !(is_switch && self->options->is_off_cpu))
        machine_apply(&self->machine, record);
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
        self->lost[type == PERF_RECORD_LOST] += number_at(record, type == PERF_RECORD_LOST ? 16 : 8, 8);
    } else if (type == RECORD_DEFERRED_CHAIN) {
        outcome_refuse(self->outcome, 0,
                       "its call chains are deferred, which foldstack cannot join; try: perf script -i FILE "
                       "| foldstack");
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
            return false;
        } else if (self->due) {
            drop_delivered(self);
            /* The next record may be long in coming. */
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
