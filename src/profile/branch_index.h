/* Finds the callees of a node. A chain is a series of nodes that lie one after another in the array, each the
 * callee of the one before. So one callee may follow its caller directly, and this index lists only the
 * others, the branches. That takes far less time and memory than a list for every node. */
#pragma once

#include "profile/stack_tree.h"

struct branch {
    uint32_t node;
    uint32_t chains; /* how many start at or below it, which is about its number of stacks */
};

struct branch_list {
    const struct branch *items;
    size_t len;
};

struct branch_index {
    struct ranked_word *forks; /* a bit for each node that has branches */
    uint32_t *starts;          /* in `branches`, where the Nth node that has branches has its first */
    struct branch *branches;
    uint32_t chains; /* in all */
};

void branch_index_init(struct branch_index *index, const struct stack_tree *tree);
void branch_index_deinit(struct branch_index *index);

struct branch_list branch_index_get(const struct branch_index *index, uint32_t node);
