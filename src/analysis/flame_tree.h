/* The tree that a flame graph shows: a profile's own, or one that is made from it. */
#pragma once

#include "profile/profile.h"

struct flame_tree {
    const struct stack_tree *tree;
    uint32_t top;
    VECTOR(uint64_t) starts; /* by node, of a chart */
    struct stack_tree reversed, chart;
    uint32_t *reversed_places; /* for each stack of the profile, its node in `reversed`; or NULL */
};

/* The profile must outlive it. A chart has a node for each stretch of time in which a frame is there. */
void flame_tree_init(struct flame_tree *shown, const struct profile *profile, bool is_reversed,
                     bool is_chart);
void flame_tree_deinit(struct flame_tree *shown);
