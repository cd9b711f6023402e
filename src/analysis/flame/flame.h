/* The frames of a flame graph, with their places. Widths are in units of weight. */
#pragma once

#include "analysis/flame/options.h"

struct flame_frame {
    uint32_t name, depth;
    double start, width;
    uint64_t weight, before; /* with its callees; `before` is not scaled */
    uint64_t own, own_before;
    /* It is no function, but stands for callees that are not listed. Their stacks are among `hidden`. */
    bool is_rest;
    uint32_t first_hidden, hidden_count;
    bool is_caller; /* in a focused graph; it then lies on the other side of the frame that it follows */
    bool has_moved; /* see moves.h */
};

struct hidden_stack {
    uint32_t stack; /* a node of the profile; with an index, its number there */
    uint64_t weight, before;
};

/* A stack has the names of the one before it, less the last `dropped`, and the next `added` of `names`. */
struct index_step {
    uint32_t dropped, added;
};

/* The names of each hidden stack, so that a search counts it: see index.h. */
struct flame_index {
    VECTOR(struct index_step) steps;
    id_vector names;
};

struct flame {
    const struct name_table *names;
    double before_scale;  /* 0 unless it shows a comparison */
    uint64_t weight_step; /* divides all weights */
    /* Each is followed by its callees, from left to right. The first stands for all, and has no name. */
    VECTOR(struct flame_frame) frames;
    VECTOR(struct hidden_stack) hidden; /* empty if there are too many */
    struct flame_index index;
    double least_width, least_rank; /* of a frame that shows without zooming */
    bool is_focused;                /* see focus.h; the frame for all is then not drawn */
    uint32_t caller_rows;
};

/* For a selected profile. */
void flame_init(struct flame *flame, const struct profile *profile, const struct flame_options *options);
void flame_deinit(struct flame *flame);

static inline bool flame_draws(const struct flame *flame, const struct flame_frame *frame)
{
    if (!frame->depth)
        return !flame->is_focused;
    return !frame->is_rest && frame->width >= flame->least_width &&
           flame_rank(frame->width, frame->depth) >= flame->least_rank;
}

/* Counted from the root's side. */
static inline uint32_t flame_row(const struct flame *flame, const struct flame_frame *frame)
{
    if (!flame->is_focused)
        return frame->depth;
    return frame->is_caller ? flame->caller_rows + 1 - frame->depth : flame->caller_rows + frame->depth - 1;
}
