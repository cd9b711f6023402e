/* Numbers the names, nodes and leaves of an explorer. Frames of one name become one node, and the order
 * depends only on the names. */
#pragma once

#include "analysis/comparison.h"
#include "output/explorer/explorer_columns.h"

struct explorer_leaf {
    uint32_t name, file; /* ids of the name table */
    uint64_t weight, samples, weight_before;
};

struct explorer_tree {
    size_t node_count;
    VECTOR(struct explorer_leaf) leaves;
    uint32_t *leaf_of; /* by the profile's node, if a stack ends there */
};

/* Fills the columns of names, nodes and leaves. `befores` are those of a comparison, or NULL. */
void explorer_tree_init(struct explorer_tree *tree, const struct profile *profile, const uint64_t *befores,
                        struct columns *columns);
void explorer_tree_deinit(struct explorer_tree *tree);
