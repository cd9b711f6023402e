/* Finds the callees of a node. One of them may follow it directly, in its chain; this lists the others, each
 * of which starts a chain. It takes far less time and memory than a list for every node. */
#pragma once

#include "profile/stack_tree.h"

struct branch {
    uint32_t node;
    uint32_t chains; /* its own and all that hang from that: about the number of its stacks */
};

struct branch_list {
    const struct branch *items;
    size_t len;
};

struct branch_index {
    struct ranked_word *forks; /* a bit for each node that has branches */
    uint32_t *starts;          /* in `branches`, by the rank of a fork */
    struct branch *branches;
    uint32_t chains; /* in all */
};

void branch_index_init(struct branch_index *index, const struct stack_tree *tree);
void branch_index_deinit(struct branch_index *index);

struct branch_list branch_index_get(const struct branch_index *index, uint32_t node);
