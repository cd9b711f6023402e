/* Sums stacks by function and by call. A tree is prepared once, and each of many repetitions that share it
 * then costs only as much as the nodes that it passes. Takes no locks. */
#pragma once

#include "analysis/verdict/repetition.h"

/* All but the first two start as zero. */
struct summing {
    const struct name_table *names;
    bool wants_only_own; /* so the functions' totals and the calls stay 0, which is faster */
    call_vector calls;   /* over all repetitions so far */

    VECTOR(struct summed_node) nodes;
    VECTOR(struct summed_function) functions;
    VECTOR(struct summed_call) call_states;
    struct id_map function_indexes; /* by name, plus 1 */
    struct id_map call_indexes;     /* by calling function and called frame, plus 1 */
    uint32_t top;
    struct amount total;
    id_vector passed_nodes; /* each after its caller */
    id_vector passed_functions;
};

void summing_deinit(struct summing *summing);

/* The stacks lie below `top`, and have no labels. The tree is not borrowed, and may be replaced in the middle
 * of a repetition. */
void summing_set_tree(struct summing *summing, const struct stack_tree *tree, uint32_t top);

/* Adds the stack that ends at the node. */
void summing_add(struct summing *summing, uint32_t node, struct amount amount);

/* Ends a repetition: replaces the total and the functions of `repetition` by what was added. */
void summing_take(struct summing *summing, struct repetition *repetition);
