/* Visits the stacks of a tree in the byte order of their folded text, without building that text. */
#pragma once

#include "profile/name_table.h"
#include "profile/stack_tree.h"

struct stack_walk {
    /* After stack_walk_next(): the stack's node, and its frames from the root to the leaf. */
    uint32_t node;
    id_vector frames;
    size_t kept; /* so many leading frames are those of the stack before */

    const struct stack_tree *tree;
    const struct name_table *names;
    uint32_t *first_child, *next_sibling;
    VECTOR(struct walk_step) pending;
};

/* Walks what lies below `top`. The tree must not change until the walk ends. */
void stack_walk_init(struct stack_walk *walk, const struct stack_tree *tree, const struct name_table *names,
                     uint32_t top);
void stack_walk_deinit(struct stack_walk *walk);

/* False after the last stack. */
bool stack_walk_next(struct stack_walk *walk);
