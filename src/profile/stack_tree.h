/* A set of stacks as a tree of frames: a stack is the node of its leaf. Takes no locks.
 *
 * A node's index is above its parent's, so one pass in index order sees callers first. New stacks arrive
 * as chains, which puts most nodes directly after their parent; only the others need the hash table. */
#pragma once

#include <stdbool.h>

#include "base/id_map.h"
#include "base/mapped.h"

#define STACK_ROOT 0
#define STACK_NONE UINT32_MAX

#define MILLION 1000000

struct tally {
    uint64_t weight;
    uint64_t samples;
    uint32_t millionths; /* of the weight; only folded text has them */
};

/* The caller guards against overflow, by checking the sum of all weights. */
static inline void tally_add(struct tally *tally, struct tally amount)
{
    tally->weight += amount.weight;
    tally->samples += amount.samples;
    tally->millionths += amount.millionths;
    if (UNLIKELY(tally->millionths >= MILLION)) {
        tally->millionths -= MILLION;
        tally->weight++;
    }
}

static inline double percent_of(uint64_t part, uint64_t total)
{
    return part && total ? 100 * (double)part / (double)total : 0;
}

struct stack_node {
    uint32_t parent;
    uint32_t frame; /* an id of the name table */
    uint32_t tally; /* its index plus 1; 0 if no stack ends here */
};

struct stack_tree {
    VECTOR(struct stack_node) nodes; /* this and the next grow by mremap(): see base/mapped.h */
    VECTOR(struct tally) tallies;
    struct id_map branches; /* (parent, frame) to node */
    bool lacks_branches;    /* `branches` is empty, and is filled at the first lookup */
    uint64_t generation;    /* changes when the tree is cleared */
};

static inline uint64_t stack_branch_key(uint32_t parent, uint32_t frame)
{
    return (uint64_t)parent << 32 | frame;
}

void stack_tree_init(struct stack_tree *tree);
void stack_tree_deinit(struct stack_tree *tree);
/* Removes all nodes but the root, and keeps the memory. */
void stack_tree_clear(struct stack_tree *tree);

uint32_t stack_tree_branch(struct stack_tree *tree, uint32_t parent, uint32_t frame);
/* Adds a node even if there is one like it. stack_tree_child() may not find it. */
uint32_t stack_tree_append(struct stack_tree *tree, uint32_t parent, uint32_t frame);

/* Finds or adds the node that `parent` calls under the name `frame`. */
static inline uint32_t stack_tree_child(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t next = parent + 1;

    if (next < tree->nodes.len && tree->nodes.items[next].parent == parent &&
        tree->nodes.items[next].frame == frame)
        return next;
    return stack_tree_branch(tree, parent, frame);
}

static inline void stack_tree_add(struct stack_tree *tree, uint32_t node, struct tally amount)
{
    uint32_t *index = &tree->nodes.items[node].tally;

    if (*index) {
        tally_add(&tree->tallies.items[*index - 1], amount);
        return;
    }
    mapped_vector_push(&tree->tallies, amount);
    *index = (uint32_t)tree->tallies.len;
}

/* NULL if no stack ends at the node. */
static inline const struct tally *stack_tree_tally(const struct stack_tree *tree, uint32_t node)
{
    uint32_t index = tree->nodes.items[node].tally;

    return index ? &tree->tallies.items[index - 1] : NULL;
}

/* Adds the stacks of `from`. `places` receives, for each of its nodes, the node in `tree`. */
void stack_tree_merge(struct stack_tree *tree, const struct stack_tree *from, id_vector *places);
