/* Two profiles as one, in which a stack's tally has a `before` beside its `weight`. */
#pragma once

#include "profile/profile.h"

/* Makes `after` the comparison. Both are selected, and each has a name table of its own. Returns whether they
 * have a root frame in common. */
bool comparison_join(struct profile *after, const struct profile *before);

/* Scales each stack's `before` so that the two totals agree, and drops the fraction. */
void comparison_normalize(struct profile *comparison);

/* Shares of a side's total, in percent. */
struct share_change {
    double before, after;
};

struct function_change {
    uint32_t name;
    struct share_change own, with_callees;
};

typedef VECTOR(struct function_change) change_vector;

/* Lists all functions, from the one whose own share grew most to the one whose own share shrank most. */
void comparison_rank(const struct profile *comparison, change_vector *changes);
