/* A stack tree that any number of threads add to at once.
 *
 * A node that is missing is added with the whole chain that follows it, under the lock of one of many hash
 * tables. A chain never changes afterwards, so following one takes no lock. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/threshold.h"
#include "profile/stack_tree.h"

struct tree_stripe {
    pthread_mutex_t lock;   /* guards `branches`, and the tallies of the nodes that fall to this stripe */
    struct id_map branches; /* (parent, frame) to the first node of a chain */
} __attribute__((aligned(16)));

/* How full one of the tree's arrays is. */
struct tree_room {
    _Atomic size_t used;
    _Atomic size_t promised; /* items reserved for threads that are still adding */
};

struct shared_tree {
    pthread_rwlock_t move_lock; /* is held for reading to add to the arrays, and for writing to move them */
    struct stack_tree arrays;   /* whose lengths are in the next two */
    struct tree_room nodes, tallies;
    atomic_bool is_pinned; /* shared_tree_join() has told someone the numbers of nodes */
    struct tree_stripe stripes[THRESHOLD(128, 2)];
};

void shared_tree_init(struct shared_tree *tree);
void shared_tree_deinit(struct shared_tree *tree);

/* Works like stack_tree_merge(). Returns how many of the nodes were new. */
size_t shared_tree_add(struct shared_tree *tree, const struct stack_tree *from, id_vector *places);

/* Moves the stacks of `from`, which no other thread may use, into `tree`. `places` is as above, or NULL if
 * nothing refers to the nodes. Until some call has given `places`, the smaller tree is the one that is
 * copied.
 */
void shared_tree_join(struct shared_tree *tree, struct shared_tree *from, id_vector *places);

/* Replaces `out` with all that was added, and leaves `tree` empty. */
void shared_tree_take(struct shared_tree *tree, struct stack_tree *out);
