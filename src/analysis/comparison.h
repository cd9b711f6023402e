/* Two profiles laid over one tree, so that each stack has a weight before and a weight after. */
#pragma once

#include "profile/profile.h"

struct comparison {
    /* Borrowed. It has the stacks of both sides, with their weights after: 0 for a stack that has vanished.
     */
    const struct profile *profile;
    uint64_t *befores; /* by node: the weight before of the stack that ends there */
    uint64_t total_before, total_after;
};

/* Adds the stacks of `before` to `after`, which must outlive the comparison. Both profiles are selected, and
 * each has its own name table. Returns whether they have a root frame in common. */
bool comparison_init(struct comparison *comparison, const struct profile *before, struct profile *after);

/* For a selected profile that was read from the text of a comparison. There, the weights before lie under a
 * set of labels below each stack's leaf; this takes those out of the profile. */
void comparison_init_from_labels(struct comparison *comparison, struct profile *both);

/* A zeroed comparison may be passed. */
void comparison_deinit(struct comparison *comparison);

/* Scales each weight before so that the two totals agree, rounding down. */
void comparison_normalize(struct comparison *comparison);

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
void comparison_rank(const struct comparison *comparison, change_vector *changes);
