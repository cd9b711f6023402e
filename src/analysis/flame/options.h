/* What a flame graph is to show, and how much of it. */
#pragma once

#include "analysis/comparison.h"

/* In bytes of a picture: where a frame is drawn, and in the list from which it is drawn after zooming. */
struct flame_cost {
    size_t drawn, listed;
};

struct flame_options {
    bool is_reversed; /* stacks are merged from their leaves */
    bool is_chart;    /* frames lie in the order of the timelines */

    /* If set, it is drawn: each frame is as wide as its weight after plus its scaled weight before. */
    const struct comparison *comparison;
    double before_scale;

    /* Of the whole width. Unless that is exact, narrower frames are listed for zooming, and a very detailed
     * graph has fewer of both kinds, so that it fits the budget. */
    double least_share;
    bool is_least_exact;
    struct flame_cost budget;
    struct flame_cost frame_cost;                      /* beside its name and its weights */
    struct flame_cost (*name_cost)(struct slice name); /* each time it is drawn, and once for the list */
};

/* Frames of low rank are left out first. A callee never ranks above its caller. Depth counts a little, so
 * that even a few stacks of equal width can be cut. */
static inline double flame_rank(double width, uint32_t depth)
{
    return width / (1 + depth / 256.0);
}
