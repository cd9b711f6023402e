/* Takes the frames of a flame graph in any order, and holds on to those that fit the picture's size. Its
 * memory follows that size, however many frames pass. The result does not depend on the order. */
#pragma once

#include "analysis/flame.h"

/* A frame, and the stacks that have it. */
struct flame_span {
    uint32_t name, depth;
    uint32_t first, end; /* see struct flame_tree */
    uint64_t weight, before;
};

struct flame_sieve {
    VECTOR(struct flame_span) spans;
    const struct name_table *names;
    double before_scale;
    double least_listed, least_drawn; /* these only rise */
    double visible;
    size_t next_shake; /* the number of spans at which those that do not fit are dropped */
};

void flame_sieve_init(struct flame_sieve *sieve, const struct name_table *names,
                      const struct flame_options *options, struct flame_span all);
void flame_sieve_deinit(struct flame_sieve *sieve);

static inline double flame_sieve_width(const struct flame_sieve *sieve, struct flame_span span)
{
    return (double)span.weight + (double)span.before * sieve->before_scale;
}

/* Drops the spans that do not fit. Call it after the last. */
void flame_sieve_shake(struct flame_sieve *sieve);

/* False if neither the frame nor any of its callees can be in the result. */
static inline bool flame_sieve_offer(struct flame_sieve *sieve, struct flame_span span)
{
    if (flame_sieve_width(sieve, span) < sieve->least_listed)
        return false;
    mapped_vector_push(&sieve->spans, span);
    if (sieve->spans.len == sieve->next_shake)
        flame_sieve_shake(sieve);
    return true;
}
