/* Gives events to the collector, as samples with a thread and frames.
 *
 * Naming a stack costs far more than reading an event, and most events repeat an earlier one's stack. So
 * events that differ only in time and weight are summed first. For a timeline, each also leaves a moment. */
#pragma once

#include "formats/jfr/event_type.h"
#include "formats/jfr/stacks.h"

/* Events with equal keys are of one stack, and pass the same filters. */
struct jfr_event_key {
    uint64_t thread, stack, state; /* keys of constants */
    const struct jfr_event_type *type;
    bool is_in_time; /* that --time asks for */
};

/* One event, or a sum. */
struct jfr_event {
    struct jfr_event_key key;
    uint64_t weight, samples; /* of one event, at most INT64_MAX */
    uint64_t time, place;     /* of the first */
};

/* One event on a timeline. */
struct jfr_moment {
    uint64_t time, place, weight;
    uint32_t sum; /* its index */
};

/* The thread of the previous sum, which the next one often has too. */
struct jfr_thread {
    const struct jfr_type *type; /* NULL if there is none yet */
    uint64_t key;
    struct slice name, root;
    int32_t tid;
    bool is_incomplete;
};

struct jfr_samples {
    struct jfr_window *window;
    struct jfr_stacks stacks;
    bool keeps_moments;
    VECTOR(struct jfr_event) sums; /* in the order of their first events */
    uint32_t *slots;               /* a hash table of their indexes plus 1 */
    size_t slot_count;
    unsigned shift;             /* from a hash to a slot */
    struct jfr_repeats repeats; /* the bytes of an event after its time, to the index of its sum */
    VECTOR(struct jfr_moment) moments;
    VECTOR(struct timed_sample) timed_sums;
    struct jfr_thread thread;
    struct buffer thread_name, root, state_name;
};

void jfr_samples_deinit(struct jfr_samples *samples);

/* Gives the sums to the collector. Call it before the chunk's constants go. */
void jfr_samples_flush(struct jfr_samples *samples);

uint32_t jfr_samples_add_slowly(struct jfr_samples *samples, struct jfr_event event);

/* The slot of the key's sum, or the free one where it belongs. */
static ALWAYS_INLINE uint32_t *jfr_samples_find(const struct jfr_samples *samples, struct jfr_event_key key)
{
    uint64_t others = jfr_spread(key.thread ^ key.state << 40 ^ (uintptr_t)key.type << 16);

    for (size_t index = jfr_spread(key.stack ^ others >> 24) >> samples->shift;;
         index = (index + 1) & (samples->slot_count - 1)) {
        uint32_t *slot = &samples->slots[index];

        if (!*slot)
            return slot;

        const struct jfr_event_key *other = &samples->sums.items[*slot - 1].key;
        if (other->stack == key.stack && other->thread == key.thread && other->type == key.type &&
            other->state == key.state && other->is_in_time == key.is_in_time)
            return slot;
    }
}

/* Returns the index of its sum, which is valid until the next call. */
static ALWAYS_INLINE uint32_t jfr_samples_add(struct jfr_samples *samples, struct jfr_event event)
{
    uint32_t found = samples->slots && !samples->keeps_moments ? *jfr_samples_find(samples, event.key) : 0;
    struct jfr_event *sum = found ? &samples->sums.items[found - 1] : NULL;

    /* Only numbers this large can overflow. */
    if (UNLIKELY(!sum || (sum->weight | sum->samples) > INT64_MAX))
        return jfr_samples_add_slowly(samples, event);
    sum->weight += event.weight;
    sum->samples += event.samples;
    return found - 1;
}
