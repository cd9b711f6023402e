/* The samples of the recent past, for a live view. Memory follows the samples in that stretch of time,
 * however long the input goes on. Takes no locks. */
#pragma once

#include "profile/profile.h"

struct recent_samples {
    uint64_t length; /* in nanoseconds, up to the newest sample; 0 keeps all */
    uint64_t newest;
    struct stack_tree tree; /* has no tallies */
    VECTOR(struct timed_sample) samples;
    size_t size_limit;         /* of samples and nodes together, at which the old ones are dropped */
    struct event_table events; /* all so far, with no sums */
};

void recent_samples_init(struct recent_samples *recent, uint64_t length);
void recent_samples_deinit(struct recent_samples *recent);

/* The samples, which may come in any order, refer to nodes of `tree`. */
void recent_samples_add(struct recent_samples *recent, const struct stack_tree *tree,
                        const struct timed_sample *samples, size_t len, const struct event_table *events);

/* Adds their stacks, and a timeline of them, to a profile that is not yet selected. Events are left to the
 * caller. */
void recent_samples_copy(const struct recent_samples *recent, struct profile *profile);
