/* Finds the frames of a flame graph without building their tree, which for a chart or a reversed graph is
 * many times as large as the profile's. The stacks are put in a row so that those of any frame are
 * neighbours, and a frame is then a span of that row. */
#pragma once

#include "analysis/flame/sieve.h"

struct flame_stack {
    uint32_t node;
    uint32_t depth; /* may be UINT32_MAX if it is deeper than any of its frames in the sieve */
    uint64_t weight;
};

struct flame_tree {
    const struct profile *profile;
    const uint64_t *befores;           /* by node; NULL without a comparison */
    VECTOR(struct flame_stack) stacks; /* those that have a width; in a chart, in the order of time */
    struct flame_span all;
    struct flame_sieve sieve; /* its spans are sorted: each is followed by those within it */
};

/* The profile and the comparison must outlive it. */
void flame_tree_init(struct flame_tree *tree, const struct profile *profile,
                     const struct flame_options *options);
void flame_tree_deinit(struct flame_tree *tree);

static inline uint64_t flame_tree_before(const struct flame_tree *tree, const struct flame_stack *stack)
{
    return tree->befores ? tree->befores[stack->node] : 0;
}

/* The greatest common divisor. */
static inline uint64_t flame_common_step(uint64_t a, uint64_t b)
{
    while (a) {
        uint64_t rest = b % a;

        b = a;
        a = rest;
    }
    return b;
}
