/* Combines the stacks, timelines and messages that the workers get from one input. Any thread may call. */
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
    VECTOR(struct early_outcome) early; /* of later chunks that finished before `next_chunk` */
    atomic_bool is_refused;

    struct shared_tree stacks;

    pthread_mutex_t profile_lock; /* guards the next two */
    struct profile profile;       /* gets the stacks in merger_shed_tree(), or at the end */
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

/* Appends the samples of one chunk together, which keeps the timeline nearly in order. They still refer to
 * nodes of the worker's tree, so their range is added to `unmoved`, for merger_add_tree() to renumber. */
void merger_add_timed_samples(struct merger *merger, const struct timed_sample *samples, size_t len,
                              range_vector *unmoved);

/* If the merged tree has more than `node_limit` nodes, passes it to `take` and then empties it. Other workers
 * that call meanwhile block, so their trees cannot grow. */
void merger_shed_tree(struct merger *merger, size_t node_limit,
                      void (*take)(void *context, struct profile *profile), void *context);

bool merger_has_timeline(struct merger *merger);

/* Adds a worker's stacks to the merged tree, and points the samples in `unmoved` at the merged nodes. Leaves
 * `tree` and `unmoved` empty. Returns how many nodes were new. */
size_t merger_add_tree(struct merger *merger, struct stack_tree *tree, range_vector *unmoved);
