/* A profile's stacks as calls between functions, for the questions about one function. Roots and labels are
 * left out, and the parts of a JIT's inline chain are one call. */
#pragma once

#include "base/regex.h"
#include "profile/needs.h"
#include "profile/profile.h"

/* What a profile must be read with. */
#define CALL_TREE_FIELDS (FRAME_FIELD_ROOT | FRAME_FIELD_FUNCTION | FRAME_FIELD_SHOWN_SOURCE)

struct call_tree {
    struct stack_tree tree; /* its frames are the profile's, and its top is STACK_ROOT */
    struct tally *totals;   /* by node, with its callees */
    uint32_t *functions;    /* by frame: its function's name */
    bool *is_matched;       /* by a function's name */
    uint32_t *first_child, *next_sibling;
};

/* For a selected profile. A function matches by its symbol, or by the name that folding gives it. */
void call_tree_init(struct call_tree *calls, const struct profile *profile, const regex_vector *patterns);
void call_tree_deinit(struct call_tree *calls);

/* NAME_NONE for STACK_ROOT. */
static inline uint32_t call_tree_function(const struct call_tree *calls, uint32_t node)
{
    return node == STACK_ROOT ? NAME_NONE : calls->functions[calls->tree.nodes.items[node].frame];
}

/* False for a node that a filter has left with no stack. */
static inline bool call_tree_has_stacks(const struct call_tree *calls, uint32_t node)
{
    return calls->totals[node].samples || calls->totals[node].weight;
}

/* `keys` has a number up to `key_count` for each node, or 0. The result has, for each key, the sum of the
 * stacks that pass through a node with that key. A stack that does so twice counts once. The caller frees it.
 */
struct tally *call_tree_sum_by_key(const struct call_tree *calls, const uint32_t *keys, size_t key_count);

/* Whether a pattern matches the frame's name, with or without its source line and its mark. */
bool call_tree_frame_matches(const struct name_table *names, const struct frame *frame,
                             const regex_vector *patterns);
