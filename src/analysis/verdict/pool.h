/* One side's repetitions as sums, for when there are too many to keep. That is enough to judge shares. The
 * sums are of whole numbers, so the order of adding makes no difference. Takes no locks. */
#pragma once

#include "analysis/estimate.h"
#include "analysis/verdict/repetition.h"

struct exact_sums {
    __extension__ unsigned __int128 values, squares;
};

/* Of the repetitions in which it weighs more than 0. */
struct pooled {
    uint64_t count, samples;
    struct exact_sums weights, shares;
    __extension__ unsigned __int128 share_rests; /* what rounding took, for the mean of a tiny share */
};

struct pooled_function {
    uint32_t name;
    struct pooled own, total;
};

struct pool {
    struct pooled total;
    VECTOR(struct pooled_function) functions;
    struct id_map indexes; /* by name, plus 1 */
};

/* memory_new() makes an empty one. */
void pool_destroy(struct pool *pool);

/* The repetition weighs more than 0, and all together less than 2^64. Its calls are not looked at. */
void pool_add(struct pool *pool, const struct repetition *repetition);

struct moments pooled_weights(const struct pooled *pooled);
/* In percent. */
struct moments pooled_shares(const struct pooled *pooled);
