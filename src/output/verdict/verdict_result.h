/* What the writers of a verdict receive. */
#pragma once

#include "analysis/comparison.h"
#include "analysis/verdict/verdict.h"

struct verdict_result {
    const struct verdict *verdict;
    struct weight_unit unit;
    string_vector left_out;              /* the inputs that were unreadable or cut */
    const struct comparison *comparison; /* the stacks of each side, summed; only for a picture */
};

/* As in JSON. */
static inline const char *conclusion_name(enum conclusion conclusion)
{
    return (const char *const[]){ "unknown", "unchanged", "faster", "slower" }[conclusion];
}
