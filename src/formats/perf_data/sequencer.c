#include "formats/perf_data/sequencer.h"

#include <stdio.h>
#include <sys/stat.h>

#include "formats/perf_data/counters.h"
#include "formats/perf_data/deferred_chains.h"
#include "formats/perf_data/kernel_wait.h"
#include "formats/perf_data/machine.h"
#include "formats/perf_data/record_queue.h"
#include "formats/perf_data/recording.h"
#include "formats/perf_data/tracing_data.h"
#include "symbols/unwinder.h"

#define SAMPLES_WORTH_A_MEMO THRESHOLD(2000, 5)

struct sequencer {
    const struct read_options *options;
    struct recording recording;
    struct machine machine;
    bool has_ended;

    struct record_queue queue;
    struct record_run untimed; /* what is left of a run that is dealt with as it comes */
    uint64_t horizon;          /* a folder's, that has yet to take effect; or 0 */
    uint64_t latest, latest_of_last_round;

    struct kernel_wait kernel_wait;
    struct counters counters;
    struct deferred_chains deferred;
    uint64_t samples, start_time;
    uint64_t lost[2]; /* by LOST_SAMPLES and by LOST records, which may both count the same loss */

    struct parcel parcel; /* that is being filled */
    uint64_t parcels;
    struct place_memo *memo;
    bool has_handed_out_all; /* but for `kernel_wait` */
    struct outcome *outcome;
};

struct error *sequencer_open(struct input *input, const char *path, const struct read_options *options,
                             void **context)
{
    static const struct debug_paths usual_paths;
    struct sequencer *self = *context = memory_new(struct sequencer);

    struct stat status;

    self->options = options;
    self->kernel_wait.is_over = options->needs.early_samples;
    self->deferred.last_number = &self->samples;
    self->machine = (struct machine){ &self->recording.metadata,
                                      options->debug_paths ? options->debug_paths : &usual_paths };
    if (strcmp(path, "-") != 0 && !stat(path, &status) && S_ISREG(status.st_mode))
        self->machine.recorded_at = status.st_mtim;
    return recording_open(&self->recording, input, path);
}

void sequencer_close(void *context)
{
    struct sequencer *self = context;

    kernel_wait_deinit(&self->kernel_wait);
    deferred_chains_deinit(&self->deferred);
    machine_deinit(&self->machine);
    record_queue_deinit(&self->queue);
    recording_close(&self->recording);
    place_memo_destroy(self->memo);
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
    attr->machine = machine_for(&self->recording.metadata, attr);
    attr->is_in_use = true;
}

/* Sets the comm and the user space, which it does not hold, from the ids. */
static inline void describe_thread(struct sequencer *self, struct prepared_record *prepared)
{
    struct machine_task *task = machine_task(&self->machine, prepared->tid);

    if (task->has_comm)
        memcpy(prepared->comm, task->comm, sizeof(task->comm));
    else
        snprintf(prepared->comm, sizeof(prepared->comm), ":%d", prepared->tid);
    if (UNLIKELY(task->life == TASK_UNSEEN))
        machine_see_thread(&self->machine, prepared->pid, prepared->tid);
    prepared->user = machine_task(&self->machine, prepared->pid)->space;
}

/* perf's BPF program writes the tid before the pid, unlike perf itself. Only a process has mappings, so this
 * goes by them and stays right if perf changes the order. */
static bool has_swapped_ids(struct sequencer *self, const struct record_fields *fields)
{
    return fields->time < SUMMED_WAIT_TIME && !machine_task(&self->machine, fields->pid)->space &&
           machine_task(&self->machine, fields->tid)->space;
}

/* Fills in the parcel's next sample, but for its thread. */
static ALWAYS_INLINE struct prepared_record *prepare(struct sequencer *self, struct slice record,
                                                     const struct indexed_record *sample)
{
    struct prepared_record *prepared = parcel_next_sample(&self->parcel);

    if (UNLIKELY(self->machine.has_jit_dumps))
        machine_follow_jit(&self->machine, sample->pid, sample->time);
    if (!self->samples++)
        self->start_time = sample->time;
    start_using(self, sample->attr);
    prepared->attr = prepared->event = sample->attr;
    prepared->kernel = self->machine.kernel_space;
    prepared->record = record.data;
    prepared->len = (uint16_t)record.len;
    prepared->deferred_chain = NULL;
    prepared->deferred_len = 0;
    prepared->pid = sample->pid;
    prepared->tid = sample->tid;
    prepared->rise = 0;
    prepared->number = self->samples;
    return prepared;
}

/* Nearly all samples come this way, which does not touch their bytes. */
static inline void emit_plain(struct sequencer *self, struct slice record,
                              const struct indexed_record *sample)
{
    struct prepared_record *prepared = prepare(self, record, sample);

    describe_thread(self, prepared);
    if (LIKELY(self->kernel_wait.is_over || !sample->is_in_kernel) ||
        !kernel_wait_put_aside(&self->kernel_wait, prepared))
        parcel_add(&self->parcel, prepared);
}

static void emit(struct sequencer *self, struct slice record, struct attr *attr, struct attr *event,
                 const struct record_fields *fields, uint64_t rise)
{
    struct prepared_record *prepared =
        prepare(self, record, &(struct indexed_record){ fields->time, attr, fields->pid, fields->tid });

    start_using(self, event);
    prepared->event = event;
    prepared->rise = rise;
    if (attr->is_wait_in_raw && has_swapped_ids(self, fields)) {
        prepared->pid = fields->tid;
        prepared->tid = fields->pid;
    }
    describe_thread(self, prepared);
    if (attr->defers_chain && record_chain_cookie(fields->chain))
        deferred_chains_add_sample(&self->deferred, *prepared, record, record_chain_cookie(fields->chain),
                                   &self->parcel);
    else
        parcel_add(&self->parcel, prepared);
}

/* A sample that reads a group's counters is one sample for each that has risen. */
static void emit_counters(struct sequencer *self, struct slice record, struct attr *attr,
                          struct record_fields *fields)
{
    int32_t tid = attr->counts_per_thread ? fields->tid : COUNTER_SHARED;

    start_using(self, attr);
    for (uint64_t value, id; record_take_counter(attr, &fields->counters, &value, &id);) {
        struct attr *event = metadata_attr_by_id(&self->recording.metadata, id);
        uint64_t rise = counters_advance(&self->counters, id, tid, value);

        if (event && rise)
            emit(self, record, attr, event, fields, rise);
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
    deferred_chains_add_chain(&self->deferred, &now, cookie, chain, &self->parcel);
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
    struct attr *attr = metadata_attr_of(&self->recording.metadata, record);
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
        emit(self, record, attr, attr, &fields, 0);
}

static inline void deliver_run(struct sequencer *self, struct record_run run)
{
    bool is_current = run.version == self->recording.metadata.version;

    parcel_hold_block(&self->parcel, run.block);
    for (const struct indexed_record *record = run_first(&run); record <= run_last(&run); record++) {
        if (LIKELY(record->attr && is_current))
            emit_plain(self, block_record(run.block, record), record);
        else
            deliver(self, block_record(run.block, record));
    }
}

static void take_untimed_record(struct sequencer *self)
{
    struct record_run one = self->untimed;
    struct slice record = block_record(one.block, run_first(&one));
    uint32_t type = record_type(record);

    one.end = ++self->untimed.first;
    if (record_has_a_place(type)) {
        deliver_run(self, one);
    } else if (type == PERF_RECORD_LOST) {
        self->lost[1] += number_at(record, 16, 8);
    } else if (type == PERF_RECORD_LOST_SAMPLES) {
        self->lost[0] += record_misc(record) & MISC_DROPPED_BY_FILTER ? 0 : number_at(record, 8, 8);
    } else if (!self->recording.state.has_parts) {
        record_queue_make_due(&self->queue, self->latest_of_last_round);
        self->latest_of_last_round = self->latest;
    }
}

static void conclude(struct sequencer *self)
{
    const struct file_header *state = &self->recording.state;

    self->has_ended = true;
    record_queue_make_due(&self->queue, UINT64_MAX);
    if (state->failure)
        error_keep_first(&self->outcome->loss,
                         error_create(state->failure->kind, "%s; the whole samples that were read count",
                                      state->failure->message));
    if (state->loss)
        outcome_lose(self->outcome, 0, state->loss);
    else if (self->recording.metadata.has_damaged_tracing_data)
        tracing_data_note_damage(self->outcome);
    outcome_add_lost_samples(self->outcome, MAX_OF(self->lost[0], self->lost[1]));
}

/* Queues the next run, or keeps what must wait until no record is due. Adds the run's bytes to `size`. */
static enum recording_result take_next(struct sequencer *self, bool is_looking_ahead, size_t *size)
{
    struct record_run run;
    enum recording_result result = recording_next(&self->recording, is_looking_ahead, &run, &self->horizon);

    if (result != RECORDING_RUN)
        return result;
    *size += run_size(&run);
    if (run_first(&run)->time) {
        self->latest = MAX_OF(self->latest, run_last(&run)->time);
        record_queue_add(&self->queue, run);
    } else {
        self->untimed = run;
    }
    return result;
}

static bool has_untimed(const struct sequencer *self)
{
    return self->untimed.first < self->untimed.end;
}

/* Reading a pipe or unpacking a whole round in one turn would leave the other workers idle. So while one
 * round is handed out, each turn also takes in as much of the next. */
static void look_ahead(struct sequencer *self, size_t size)
{
    size_t taken = 0;

    if (!recording_is_serial(&self->recording) || self->options->needs.early_samples)
        return;
    while (taken < size && record_queue_has_due(&self->queue) && !has_untimed(self) && !self->horizon &&
           take_next(self, true, &taken) == RECORDING_RUN)
        continue;
}

enum filling {
    FILLING_GOES_ON,
    FILLING_STARVED,
    FILLING_ENDED
};

static enum filling fill_parcel(struct sequencer *self, size_t size)
{
    size_t taken = 0;

    while (self->parcel.size < size) {
        if (self->recording.state.has_trace) {
            outcome_refuse(self->outcome, 0,
                           "it holds a hardware trace, such as Intel PT or CoreSight; try: perf script -i "
                           "FILE --itrace=i100usg | foldstack");
            return FILLING_ENDED;
        }
        if (record_queue_has_due(&self->queue)) {
            deliver_run(self, record_queue_take(&self->queue, size - self->parcel.size));
            /* A live report gets these samples now, as the next read may block. */
            if (self->options->needs.early_samples && !record_queue_has_due(&self->queue))
                break;
        } else if (has_untimed(self)) {
            take_untimed_record(self);
        } else if (self->horizon) {
            record_queue_make_due(&self->queue, self->horizon - 1);
            self->horizon = 0;
        } else if (self->has_ended) {
            deferred_chains_finish(&self->deferred, &self->parcel);
            return FILLING_ENDED;
        } else {
            enum recording_result result = take_next(self, false, &taken);

            if (result == RECORDING_NOT_READY)
                return FILLING_STARVED;
            if (result == RECORDING_END)
                conclude(self);
        }
    }
    return FILLING_GOES_ON;
}

static void make_parcel(struct sequencer *self, size_t size)
{
    struct parcel *parcel = &self->parcel;

    look_ahead(self, size);

    enum filling filling = fill_parcel(self, size);
    self->has_handed_out_all = filling == FILLING_ENDED;
    if (self->has_handed_out_all)
        return;
    parcel->errand = kernel_wait_find_errand(&self->kernel_wait, &self->recording.errands);
    if (!parcel->errand)
        parcel->errand = recording_find_errand(&self->recording);
    if (filling == FILLING_STARVED && !parcel->errand && !parcel->size)
        recording_wait(&self->recording);
}

bool sequencer_next_chunk(void *context, size_t size, struct buffer *chunk, struct outcome *outcome)
{
    struct sequencer *self = context;

    self->outcome = outcome;
    self->parcel = (struct parcel){ ++self->parcels, .samples = chunk };
    if (!kernel_wait_take_parcel(&self->kernel_wait, self->has_handed_out_all, &self->parcel))
        make_parcel(self, size);
    if (!self->memo && self->samples > SAMPLES_WORTH_A_MEMO)
        self->memo = place_memo_create();
    self->parcel.memo = self->memo;
    self->parcel.start_time = self->start_time;
    parcel_close(&self->parcel);
    return !self->has_handed_out_all || self->kernel_wait.samples.len;
}

uint64_t sequencer_position(const void *context)
{
    return recording_position(&((const struct sequencer *)context)->recording);
}
