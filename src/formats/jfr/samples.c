#include "formats/jfr/samples.h"

#include "formats/java_names.h"

#define FIRST_SLOT_COUNT THRESHOLD(1024, 4)
#define SUMS_MAX THRESHOLD(256 * KIB, 20)
#define MOMENTS_MAX THRESHOLD(MIB, 50)

static const struct note_kind left_out = { "samples left out by state: ", "; count them with --states" };
/* JDK 17 does this now and then, so it is no warning. */
static const struct note_kind incomplete = { "the recording lacks the stack, a method or the thread of ", "",
                                             SEVERITY_CAVEAT };

void jfr_samples_deinit(struct jfr_samples *samples)
{
    jfr_stacks_deinit(&samples->stacks);
    vector_deinit(&samples->sums);
    free(samples->slots);
    vector_deinit(&samples->moments);
    vector_deinit(&samples->timed_sums);
    buffer_deinit(&samples->thread_name);
    buffer_deinit(&samples->root);
    buffer_deinit(&samples->state_name);
}

static struct jfr_value constant_of(struct jfr_samples *samples, const struct jfr_event_type *type,
                                    enum jfr_role role, uint64_t key)
{
    const struct jfr_field *field = jfr_event_field(type, role);

    return jfr_constant(samples->stacks.constants, field ? field->type : NULL, key);
}

static struct jfr_thread find_thread(struct jfr_samples *samples, const struct jfr_type *type, uint64_t key)
{
    struct jfr_constants *constants = samples->stacks.constants;
    const struct java_options *options = &samples->stacks.collector->options->own.java;
    struct jfr_value value = jfr_constant(constants, type, key);
    struct jfr_thread thread = { type, key };

    samples->thread_name.len = 0;
    if (!jfr_value_text(constants, jfr_member(constants, value, SLICE("javaName")), &samples->thread_name))
        jfr_value_text(constants, jfr_member(constants, value, SLICE("osName")), &samples->thread_name);
    thread.name = buffer_slice(&samples->thread_name);
    thread.root = java_root_name(&samples->root, thread.name, options);
    thread.tid = (int32_t)(jfr_value_number(jfr_member(constants, value, SLICE("osThreadId"))) & INT32_MAX);
    /* A virtual thread has no tid. It needs a lane of its own in `runs`, and 0 is the idle task. */
    if (!thread.tid) {
        uint64_t number = jfr_value_number(jfr_member(constants, value, SLICE("javaThreadId"))) & INT32_MAX;

        thread.tid = -(int32_t)MAX_OF(number, 1);
    }
    thread.is_incomplete = constants->has_missed;
    return thread;
}

static void set_thread(struct jfr_samples *samples, const struct jfr_event_key *key,
                       struct added_sample *added)
{
    const struct jfr_field *field = jfr_event_field(key->type, JFR_THREAD);
    struct jfr_thread *thread = &samples->thread;

    if (!field || field->type != thread->type || key->thread != thread->key)
        *thread = find_thread(samples, field ? field->type : NULL, key->thread);
    samples->stacks.constants->has_missed = thread->is_incomplete;
    added->comm = thread->name;
    added->root = thread->root;
    added->has_no_root = samples->stacks.collector->options->own.java.no_thread_name;
    added->sample.labels.tid = thread->tid;
}

static enum java_state state_of(struct jfr_samples *samples, const struct jfr_event_key *key, bool waits)
{
    enum java_state state = key->type->state;

    samples->state_name.len = 0;
    if (jfr_value_text(samples->stacks.constants, constant_of(samples, key->type, JFR_STATE, key->state),
                       &samples->state_name)) {
        struct slice name = buffer_slice(&samples->state_name);

        slice_cut_prefix(&name, "STATE_");
        /* async-profiler has no state for a sample of CPU time, and calls any wait sleeping. */
        if (slice_is(name, "DEFAULT"))
            state = JAVA_RUNNABLE;
        else if (slice_is(name, "SLEEPING") || slice_is(name, "PARKED") || slice_is(name, "IN_OBJECT_WAIT"))
            state = JAVA_WAITING;
        else if (slice_ends_with(name, "_TIMED"))
            state = JAVA_TIMED_WAITING;
        else
            state = slice_starts_with(name, "BLOCKED") ? JAVA_BLOCKED : java_state_parse(name);
    }
    return state == JAVA_RUNNABLE && waits ? JAVA_WAITING : state;
}

static struct added_sample describe(struct jfr_samples *samples, const struct jfr_event *event)
{
    const struct jfr_event_type *type = event->key.type;
    const struct jfr_chunk *chunk = samples->window->chunk;
    struct added_sample added = {
        sample_at(chunk->offset + event->place, 0), .event = type->type->name,         .unit = type->unit,
        .start_time = chunk->recording_start,       .is_secondary = !type->is_default,
    };

    added.sample.amount = (struct tally){ event->weight, event->samples };
    added.sample.time = event->time;
    added.sample.time_digits = 6;
    if (type->unit.kind != UNIT_NANOSECONDS)
        added.why_no_time = "it has no duration, unlike locks, I/O and the jdk.CPUTimeSample of JDK 25";
    set_thread(samples, &event->key, &added);
    return added;
}

static void count(struct jfr_samples *samples, const struct jfr_event *event)
{
    struct collector *collector = samples->stacks.collector;
    struct jfr_constants *constants = samples->stacks.constants;
    unsigned states = collector->options->own.java.states;

    constants->has_missed = false;

    struct added_sample added = describe(samples, event);
    if (!collector_wants(collector, &added)) {
        collector_leave_out(collector, &added);
        return;
    }

    struct jfr_stack_facts facts =
        jfr_stacks_read(&samples->stacks, constant_of(samples, event->key.type, JFR_STACK, event->key.stack));
    enum java_state state = states ? state_of(samples, &event->key, facts.waits) : JAVA_UNKNOWN;

    if (facts.refusal) {
        jfr_window_refuse(samples->window, event->place, facts.refusal);
        return;
    }
    /* What it lacks was lost with the chunk's end, so it is no whole sample. */
    if (constants->has_missed && samples->window->chunk->is_cut)
        return;
    if (states && !(states & 1U << state)) {
        outcome_note(&collector->outcome, &left_out, java_state_names[state], event->samples);
        collector_leave_out(collector, &added);
        return;
    }
    if (constants->has_missed)
        outcome_note(&collector->outcome, &incomplete, "of its events", event->samples);
    if (states)
        added.state = slice_from_string(java_state_names[state]);
    collector_add(collector, &added, collector->frames.items, collector->frames.len);
}

/* Counts the sum, and takes back what that has put on the timeline. Its offset is 0 if there is nothing. */
static struct timed_sample count_for_timeline(struct jfr_samples *samples, const struct jfr_event *sum)
{
    struct collector *collector = samples->stacks.collector;
    size_t len = collector->timed.len;

    count(samples, sum);
    return collector->timed.len > len ? collector->timed.items[--collector->timed.len]
                                      : (struct timed_sample){ 0 };
}

static void record_moments(struct jfr_samples *samples)
{
    vector_for_each (moment, &samples->moments) {
        struct timed_sample timed = samples->timed_sums.items[moment->sum];

        if (!timed.offset)
            continue;
        timed.time = moment->time;
        timed.offset = samples->window->chunk->offset + moment->place;
        timed.weight = moment->weight;
        vector_push(&samples->stacks.collector->timed, timed);
    }
}

void jfr_samples_flush(struct jfr_samples *samples)
{
    const struct outcome *outcome = samples->window->outcome;

    for (size_t i = 0; i < samples->sums.len && !outcome->refusal; i++) {
        if (samples->keeps_moments)
            vector_push(&samples->timed_sums, count_for_timeline(samples, &samples->sums.items[i]));
        else
            count(samples, &samples->sums.items[i]);
    }
    if (!outcome->refusal)
        record_moments(samples);
    if (samples->sums.len) {
        memset(samples->slots, 0, samples->slot_count * sizeof(*samples->slots));
        memset(&samples->repeats, 0, sizeof(samples->repeats));
    }
    samples->thread.type = NULL;
    samples->sums.len = samples->moments.len = samples->timed_sums.len = 0;
}

static void grow(struct jfr_samples *samples)
{
    free(samples->slots);
    samples->slot_count = MAX_OF(samples->slot_count * 2, FIRST_SLOT_COUNT);
    samples->shift = (unsigned)__builtin_clzll(samples->slot_count) + 1;
    samples->slots = memory_zeroed(samples->slot_count, sizeof(*samples->slots));
    for (uint32_t i = 0; i < samples->sums.len; i++)
        *jfr_samples_find(samples, samples->sums.items[i].key) = i + 1;
}

__attribute__((noinline)) uint32_t jfr_samples_add_slowly(struct jfr_samples *samples, struct jfr_event event)
{
    if (samples->sums.len >= SUMS_MAX || samples->moments.len >= MOMENTS_MAX)
        jfr_samples_flush(samples);
    if (samples->sums.len * 4 >= samples->slot_count)
        grow(samples);

    uint32_t *slot = jfr_samples_find(samples, event.key);
    if (*slot) {
        struct jfr_event *sum = &samples->sums.items[*slot - 1];

        if (__builtin_add_overflow(sum->weight, event.weight, &sum->weight) ||
            __builtin_add_overflow(sum->samples, event.samples, &sum->samples))
            jfr_window_refuse(samples->window, event.place, WEIGHT_LIMIT_MESSAGE);
    } else {
        vector_push(&samples->sums, event);
        *slot = (uint32_t)samples->sums.len;
    }
    if (samples->keeps_moments)
        vector_push(&samples->moments,
                    (struct jfr_moment){ event.time, event.place, event.weight, *slot - 1 });
    return *slot - 1;
}
