/* Takes the frames of a flame graph in any order, and holds on to those that fit the picture's budget. Its
 * memory follows that budget, however many frames pass. The result does not depend on the order. */
#pragma once

#include "analysis/flame/options.h"

/* A frame, and the stacks that have it. */
struct flame_span {
    uint32_t name, depth;
    uint32_t first, end; /* see struct flame_tree */
    uint64_t weight, before;
};

struct flame_sieve {
    VECTOR(struct flame_span) spans;
    const struct name_table *names;
    const struct flame_options *options;
    double before_scale;
    uint64_t weight_step;
    double total, least_drawn;      /* widths */
    double least_width, least_rank; /* of the spans that it takes; the rank only rises */
    size_t next_shake;              /* the number of spans at which those that do not fit are dropped */
    struct sieved_name *by_name;
};

/* `weight_step` divides all weights. The options must outlive the sieve. */
void flame_sieve_init(struct flame_sieve *sieve, const struct name_table *names,
                      const struct flame_options *options, struct flame_span all, uint64_t weight_step);
void flame_sieve_deinit(struct flame_sieve *sieve);

static inline double flame_sieve_width(const struct flame_sieve *sieve, struct flame_span span)
{
    return (double)span.weight + (double)span.before * sieve->before_scale;
}

static inline bool flame_sieve_takes(const struct flame_sieve *sieve, struct flame_span span)
{
    double width = flame_sieve_width(sieve, span);

    /* A rank is never above the width, so most frames need no division. */
    return width >= sieve->least_rank && width >= sieve->least_width &&
           flame_rank(width, span.depth) >= sieve->least_rank;
}

/* Drops the spans that do not fit. Call it after the last. */
void flame_sieve_shake(struct flame_sieve *sieve);

/* False if neither the frame nor any of its callees can be in the result. */
static inline bool flame_sieve_offer(struct flame_sieve *sieve, struct flame_span span)
{
    if (!flame_sieve_takes(sieve, span))
        return false;
    mapped_vector_push(&sieve->spans, span);
    if (sieve->spans.len == sieve->next_shake)
        flame_sieve_shake(sieve);
    return true;
}

/* After the last shake: down to which rank the spans can also be drawn. */
double flame_sieve_least_drawn_rank(const struct flame_sieve *sieve);
