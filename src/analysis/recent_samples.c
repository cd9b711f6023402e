#include "analysis/recent_samples.h"

#include "base/threshold.h"

#define LEAST_SIZE_LIMIT THRESHOLD(1 << 16, 16)

void recent_samples_init(struct recent_samples *recent, uint64_t length)
{
    *recent = (struct recent_samples){ length, .size_limit = LEAST_SIZE_LIMIT };
    stack_tree_init(&recent->tree);
}

void recent_samples_deinit(struct recent_samples *recent)
{
    stack_tree_deinit(&recent->tree);
    vector_deinit(&recent->samples);
    event_table_deinit(&recent->events);
}

static bool is_recent(const struct recent_samples *recent, const struct timed_sample *sample)
{
    return sample->time != TIME_UNKNOWN &&
           (!recent->length || recent->newest - sample->time < recent->length);
}

/* Copies the stacks of the samples from one tree to another, and points the samples at the copies. */
static void move_stacks(struct timed_sample *samples, size_t len, const struct stack_tree *from,
                        struct stack_tree *to)
{
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));

    for (size_t i = 0; i < len; i++) {
        for (uint32_t node = samples[i].node; node != STACK_NONE && node != STACK_ROOT && !places[node];
             node = from->nodes.items[node].parent)
            places[node] = STACK_NONE;
    }
    for (uint32_t node = STACK_ROOT + 1; node < from->nodes.len; node++) {
        if (places[node])
            places[node] =
                stack_tree_child(to, places[from->nodes.items[node].parent], from->nodes.items[node].frame);
    }
    timed_samples_move(samples, len, places);
}

static void drop_old(struct recent_samples *recent)
{
    struct stack_tree tree;
    size_t kept = 0;

    vector_for_each (sample, &recent->samples) {
        if (is_recent(recent, sample))
            recent->samples.items[kept++] = *sample;
    }
    recent->samples.len = kept;
    stack_tree_init(&tree);
    move_stacks(recent->samples.items, kept, &recent->tree, &tree);
    stack_tree_deinit(&recent->tree);
    recent->tree = tree;
    recent->size_limit = MAX_OF(2 * (kept + tree.nodes.len), LEAST_SIZE_LIMIT);
}

void recent_samples_add(struct recent_samples *recent, const struct stack_tree *tree,
                        const struct timed_sample *samples, size_t len, const struct event_table *events)
{
    size_t first = recent->samples.len;

    event_table_merge(&recent->events, events);
    vector_for_each (event, &recent->events.events)
        event->seen = event->weight = 0;
    for (size_t i = 0; i < len; i++) {
        if (samples[i].time != TIME_UNKNOWN && samples[i].kind <= SAMPLE_CPU_TIME)
            recent->newest = MAX_OF(recent->newest, samples[i].time);
    }
    /* A thread's CPU time is needed even if it does not count, to measure the next one from. */
    for (size_t i = 0; i < len; i++) {
        bool is_needed = samples[i].kind == SAMPLE_PLAIN ? samples[i].node != STACK_NONE
                                                         : samples[i].kind == SAMPLE_CPU_TIME;

        if (is_needed && is_recent(recent, &samples[i]))
            vector_push(&recent->samples, samples[i]);
    }
    if (recent->samples.len > first)
        move_stacks(recent->samples.items + first, recent->samples.len - first, tree, &recent->tree);
    if (recent->samples.len + recent->tree.nodes.len > recent->size_limit)
        drop_old(recent);
}

void recent_samples_copy(const struct recent_samples *recent, struct profile *profile)
{
    struct timeline timeline = { 0 };

    vector_for_each (sample, &recent->samples) {
        if (is_recent(recent, sample))
            timeline_append(&timeline, sample, 1);
    }
    move_stacks(timeline.samples, timeline.len, &recent->tree, &profile->tree);
    for (size_t i = 0; i < timeline.len; i++) {
        if (timeline.samples[i].kind == SAMPLE_PLAIN)
            stack_tree_add(&profile->tree, timeline.samples[i].node,
                           (struct tally){ timeline.samples[i].weight, 1 });
    }
    vector_push(&profile->timelines, timeline);
}
