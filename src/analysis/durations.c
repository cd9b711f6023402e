#include "analysis/durations.h"

#include "base/limits.h"

struct weigher {
    struct profile *profile;
    uint64_t total;
    bool has_overflowed;
    uint64_t measured, unknown;

    struct id_map indexes; /* of `threads`, plus 1 */
    VECTOR(struct thread_state) threads;
};

struct thread_state {
    struct timed_sample *waiting; /* its last switch out, until it is switched in */
    bool is_known, is_preempted;
    int32_t own_tid;   /* of a tracepoint's id: what the headers call that thread */
    uint64_t cpu_time; /* in the last dump */
};

static void weigher_deinit(struct weigher *weigher)
{
    id_map_deinit(&weigher->indexes);
    vector_deinit(&weigher->threads);
}

/* Valid until the next call. */
static struct thread_state *thread_state(struct weigher *weigher, int32_t space, int32_t id)
{
    uint64_t key = (uint64_t)(uint32_t)space << 32 | (uint32_t)id;
    uint32_t index = id_map_intern(&weigher->indexes, key, (uint32_t)weigher->threads.len + 1);

    if (index > weigher->threads.len)
        vector_push(&weigher->threads, (struct thread_state){ 0 });
    return &weigher->threads.items[index - 1];
}

static void settle(struct weigher *weigher, struct timed_sample *sample, uint64_t weight)
{
    sample->kind = SAMPLE_PLAIN;
    sample->weight = weight;
    if (!weight)
        sample->node = STACK_NONE;
    if (sample->node == STACK_NONE)
        return;
    weigher->has_overflowed |= __builtin_add_overflow(weigher->total, weight, &weigher->total);
    stack_tree_add(&weigher->profile->tree, sample->node, (struct tally){ .weight = weight, .samples = 1 });
}

/* In a container, a tracepoint's payload and the headers have different ids for one thread. */
enum {
    HEADER_IDS,
    PAYLOAD_IDS
};

/* If the stack ends in a set of labels, the new leaf goes before that. */
static uint32_t add_preempted_leaf(struct profile *profile, uint32_t node)
{
    struct stack_node last = profile->tree.nodes.items[node];
    bool has_labels = name_table_type(profile->names, last.frame) == ID_LABELS;

    node = stack_tree_child(&profile->tree, has_labels ? last.parent : node,
                            name_table_intern(profile->names, SLICE("[preempted]")));
    return has_labels ? stack_tree_child(&profile->tree, node, last.frame) : node;
}

static void switch_in(struct weigher *weigher, int32_t tid, uint64_t time)
{
    struct thread_state *thread = thread_state(weigher, HEADER_IDS, tid);
    struct profile *profile = weigher->profile;
    struct timed_sample *out = thread->waiting;

    if (!out)
        return;
    if (thread->is_preempted && out->node != STACK_NONE)
        out->node = add_preempted_leaf(profile, out->node);
    settle(weigher, out, time - out->time);
    thread->waiting = NULL;
    weigher->measured++;
}

static void give_up(struct weigher *weigher, struct thread_state *thread)
{
    if (!thread->waiting)
        return;
    weigher->unknown += thread->waiting->node != STACK_NONE;
    settle(weigher, thread->waiting, 0);
    thread->waiting = NULL;
}

static void switch_out(struct weigher *weigher, struct timed_sample *sample, struct labels labels)
{
    struct switch_ids ids = sample->switched;
    int32_t tid = labels.tid >= 0 || ids.previous == ID_UNKNOWN ? labels.tid : ids.previous;

    if (ids.next != ID_UNKNOWN && thread_state(weigher, PAYLOAD_IDS, ids.next)->is_known)
        switch_in(weigher, thread_state(weigher, PAYLOAD_IDS, ids.next)->own_tid, sample->time);
    if (ids.previous != ID_UNKNOWN)
        *thread_state(weigher, PAYLOAD_IDS, ids.previous) =
            (struct thread_state){ .is_known = true, .own_tid = tid };
    if (sample->kind == SAMPLE_EXIT || tid < 0 || labels_are_idle(weigher->profile->names, labels) ||
        !profile_has_chosen(weigher->profile, labels.event)) {
        settle(weigher, sample, 0);
        return;
    }

    struct thread_state *thread = thread_state(weigher, HEADER_IDS, tid);
    give_up(weigher, thread);
    *thread = (struct thread_state){ .waiting = sample, .is_preempted = sample->kind == SAMPLE_PREEMPTED };
}

static void take_measured_wait(struct weigher *weigher, struct timed_sample *sample, struct labels labels)
{
    settle(weigher, sample, profile_has_chosen(weigher->profile, labels.event) ? sample->weight : 0);
    weigher->measured++;
}

static void weigh_waits(struct weigher *weigher, struct timeline *timeline)
{
    for (size_t i = 0; i < timeline->len; i++) {
        struct timed_sample *sample = &timeline->samples[i];
        struct labels labels = labels_get(weigher->profile->names, sample->labels);

        if (sample->kind == SAMPLE_WAIT)
            take_measured_wait(weigher, sample, labels);
        else if (sample->kind == RECORD_SWITCH_IN)
            switch_in(weigher, labels.tid, sample->time);
        else if (sample->kind == RECORD_PREEMPTED)
            thread_state(weigher, HEADER_IDS, labels.tid)->is_preempted = true;
        else
            switch_out(weigher, sample, labels);
    }
    vector_for_each (thread, &weigher->threads)
        give_up(weigher, thread);
    weigher->threads.len = 0;
    id_map_clear(&weigher->indexes);
}

static struct error *check_total(const struct weigher *weigher)
{
    return weigher->has_overflowed ? error_create(ERROR_FAILED, "the " WEIGHT_LIMIT_MESSAGE) : NULL;
}

struct error *durations_weigh_waits(struct profile *profile, uint64_t *unknown)
{
    CLEANUP(weigher_deinit) struct weigher weigher = { .profile = profile };

    vector_for_each (timeline, &profile->timelines)
        weigh_waits(&weigher, timeline);
    *unknown = weigher.unknown;
    if (!weigher.measured && profile->events.events.len)
        return error_create(ERROR_FAILED,
                            "--off-cpu needs to see threads switched out and in again; record with "
                            "'perf record -e sched:sched_switch --switch-events -g', and print with "
                            "'perf script --show-switch-events'");
    return check_total(&weigher);
}

struct error *durations_weigh_cpu_times(struct profile *profile, uint64_t *unknown)
{
    CLEANUP(weigher_deinit)
    struct weigher weigher = { .profile = profile, .total = profile_total(profile).weight };

    vector_for_each (timeline, &profile->timelines) {
        for (size_t i = 0; i < timeline->len; i++) {
            struct timed_sample *sample = &timeline->samples[i];

            if (sample->kind != SAMPLE_CPU_TIME)
                continue;

            struct labels labels = labels_get(profile->names, sample->labels);
            struct thread_state *thread = thread_state(&weigher, labels.thread_number, labels.tid);
            uint64_t now = sample->weight;

            weigher.measured += thread->is_known;
            weigher.unknown += !thread->is_known && sample->node != STACK_NONE;
            settle(&weigher, sample, thread->is_known && now > thread->cpu_time ? now - thread->cpu_time : 0);
            *thread = (struct thread_state){ .is_known = true, .cpu_time = now };
        }
    }
    *unknown = weigher.unknown;
    if (weigher.threads.len && !weigher.measured)
        return error_create(ERROR_FAILED,
                            "--weight=time needs two thread dumps of one JVM, as it weighs a thread by "
                            "the growth of its cpu=");
    return check_total(&weigher);
}
