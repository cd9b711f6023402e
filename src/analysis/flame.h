/* The frames of a flame graph, with their places. Widths are in units of weight. */
#pragma once

#include "analysis/comparison.h"

struct flame_options {
    bool is_reversed; /* stacks are merged from their leaves */
    bool is_chart;    /* frames lie in the order of the timelines */

    /* If set, it is drawn: each frame is as wide as its weight after plus its scaled weight before. */
    const struct comparison *comparison;
    double before_scale;

    /* Of the whole width. Unless that is exact, narrower frames are kept for zooming, and a very detailed
     * graph draws fewer, so that its size has a bound. */
    double least_share;
    bool is_least_exact;
};

struct flame_frame {
    uint32_t name, depth;
    double start, width;
    uint64_t weight, before; /* with its callees; `before` is not scaled */
    uint64_t own;
    bool is_caller; /* in a focused graph; it then lies on the other side of the frame that it follows */
};

struct flame {
    const struct name_table *names;
    double before_scale; /* 0 unless it shows a comparison */
    /* Each is followed by its callees, from left to right. The first stands for all, and has no name. */
    VECTOR(struct flame_frame) frames;
    double least_drawn; /* a narrower frame shows only after zooming */
    bool is_focused;    /* see flame_focus.h; the frame for all is then not drawn */
    uint32_t caller_rows;
};

/* For a selected profile. */
void flame_init(struct flame *flame, const struct profile *profile, const struct flame_options *options);
void flame_deinit(struct flame *flame);

static inline bool flame_draws(const struct flame *flame, const struct flame_frame *frame)
{
    return frame->depth ? frame->width >= flame->least_drawn : !flame->is_focused;
}

/* Counted from the root's side. */
static inline uint32_t flame_row(const struct flame *flame, const struct flame_frame *frame)
{
    if (!flame->is_focused)
        return frame->depth;
    return frame->is_caller ? flame->caller_rows + 1 - frame->depth : flame->caller_rows + frame->depth - 1;
}
