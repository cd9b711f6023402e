/* What a verdict is made from: two sides, each a list of repetitions with their weights by function. */
#pragma once

#include "analysis/verdict/amount.h"
#include "profile/profile.h"

enum side {
    SIDE_BEFORE,
    SIDE_AFTER,
    SIDE_COUNT,
};

struct function_amounts {
    uint32_t name;
    struct amount own, total;
};

/* The weight of the stacks in which one function calls another, each stack once. */
struct call {
    uint32_t caller, callee; /* names; the caller of a root is NO_CALLER */
    double weight;
};

#define NO_CALLER UINT32_MAX

typedef VECTOR(struct call) call_vector;

struct repetition {
    struct amount total;
    VECTOR(struct function_amounts) functions; /* in any order, each once; one that is missing weighs 0 */
    call_vector calls;                         /* without them no weight is seen to move */
};

/* Sums up a selected profile that keeps no labels. */
void repetition_init(struct repetition *repetition, const struct profile *profile);
void repetition_deinit(struct repetition *repetition);

/* One side. All names on both sides are ids of one table. Zero is empty. */
struct repetitions {
    VECTOR(struct repetition) list; /* in the order of recording, and without their calls */
    struct pool *pool; /* owned; if both sides have one in place of the list, shares are judged */
    call_vector calls; /* summed over the list */
    struct id_map call_indexes;
};

/* Takes the repetition over, and leaves it zeroed. */
void repetitions_add(struct repetitions *side, struct repetition *repetition);
void repetitions_add_calls(struct repetitions *side, const call_vector *calls);
size_t repetitions_count(const struct repetitions *side);
void repetitions_deinit(struct repetitions *side);
