/* Joins what the workers make of one input. Any thread may call. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "profile/outcome.h"
#include "profile/profile.h"
#include "profile/shared_tree.h"

struct merger {
    pthread_mutex_t outcome_lock; /* guards the next three */
    struct outcome outcome;       /* of the chunks before `next_chunk` */
    uint64_t next_chunk;
    VECTOR(struct early_outcome) early; /* of chunks that have overtaken it */
    atomic_bool is_refused;

    struct shared_tree stacks;

    pthread_mutex_t profile_lock; /* guards the next two */
    struct profile profile;       /* gets the stacks when they are shed, or at the end */
    struct timeline timeline;
};

void merger_init(struct merger *merger, struct name_table *names);
void merger_deinit(struct merger *merger);

/* Takes the outcome of a chunk. Outcomes are added in the order of the chunks, which settles line numbers
 * and which of several faults is the first. */
void merger_add_outcome(struct merger *merger, uint64_t chunk_number, struct outcome *outcome);

/* Some samples of the timeline. */
struct timeline_range {
    size_t first, len;
};

typedef VECTOR(struct timeline_range) range_vector;

/* Takes a chunk's samples at once, which keeps the timeline nearly in order. Their nodes are still those
 * of the worker's tree, so `unmoved` notes where they went. */
void merger_add_timed_samples(struct merger *merger, const struct timed_sample *samples, size_t len,
                              range_vector *unmoved);

/* If the merged tree has more than `node_limit` nodes, shows it to `take` and then empties it. Other
 * workers wait here meanwhile, which is what keeps memory down. */
void merger_shed_tree(struct merger *merger, size_t node_limit,
                      void (*take)(void *context, struct profile *profile), void *context);

/* Takes a worker's stacks, and leaves its tree and `unmoved` empty. Returns how many nodes were new. */
size_t merger_add_tree(struct merger *merger, struct stack_tree *tree, range_vector *unmoved);
