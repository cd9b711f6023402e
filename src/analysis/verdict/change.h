/* What a verdict says of one weight, and of one function. */
#pragma once

#include "analysis/verdict/repetition.h"

struct change {
    double weights[SIDE_COUNT], shares[SIDE_COUNT]; /* the mean of a repetition; shares in percent */

    /* The rest is in terms of what is judged, the weights or the shares. */
    double before, after;
    double low, high; /* the interval of `after - before`; infinite if the noise is unknown */
    double margin;    /* how far chance alone may move it */
    double reach;     /* the smallest change that is found 9 times in 10 */
    double moved;     /* the part of the change that other functions gave or took */
    bool is_found;    /* the interval excludes 0 */
    bool is_moved;    /* it is found, but what did not move is within the noise */
    bool fails;
};

struct function_verdict {
    uint32_t name;
    struct change own, total;
};

typedef VECTOR(struct function_verdict) function_verdict_vector;

static inline double change_size(const struct change *change)
{
    return change->after - change->before;
}

/* What is found and did not just move; or else 0. */
static inline double change_real_size(const struct change *change)
{
    return change->is_found && !change->is_moved ? change_size(change) - change->moved : 0;
}
