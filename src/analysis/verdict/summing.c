#include "analysis/verdict/summing.h"

#include "profile/frame.h"

struct summed_node {
    struct amount total;
    uint32_t parent, function, call;
    /* Under recursion only the outermost occurrence counts for a total. */
    bool is_outermost_function, is_outermost_call;
    bool is_passed;
};

/* A depth tells how often something is on the present stack, while a tree is prepared. */
struct summed_function {
    struct function_amounts amounts;
    uint32_t depth;
    bool is_passed;
};

struct summed_call {
    uint32_t callee, depth;
};

struct links {
    uint32_t first_child, next_sibling;
};

void summing_deinit(struct summing *summing)
{
    vector_deinit(&summing->calls);
    vector_deinit(&summing->nodes);
    vector_deinit(&summing->functions);
    vector_deinit(&summing->call_states);
    id_map_deinit(&summing->function_indexes);
    id_map_deinit(&summing->call_indexes);
    vector_deinit(&summing->passed_nodes);
    vector_deinit(&summing->passed_functions);
}

static uint32_t find_function(struct summing *summing, uint32_t name)
{
    uint32_t index =
        id_map_intern(&summing->function_indexes, name, (uint32_t)summing->functions.len + 1) - 1;

    if (index == summing->functions.len)
        vector_push(&summing->functions, (struct summed_function){ { name } });
    return index;
}

static uint32_t find_call(struct summing *summing, uint32_t caller, uint32_t frame)
{
    uint32_t index = id_map_intern(&summing->call_indexes, stack_branch_key(caller, frame),
                                   (uint32_t)summing->calls.len + 1) -
                     1;

    if (index == summing->calls.len) {
        uint32_t name = frame_get(summing->names, frame).name, callee = find_function(summing, name);

        vector_push(&summing->call_states, (struct summed_call){ callee });
        vector_push(
            &summing->calls,
            (struct call){ caller == NO_CALLER ? NO_CALLER : summing->functions.items[caller].amounts.name,
                           name });
    }
    return index;
}

static void enter(struct summing *summing, uint32_t node, struct stack_node link)
{
    uint32_t call = find_call(summing, summing->nodes.items[link.parent].function, link.frame);
    uint32_t function = summing->call_states.items[call].callee;

    summing->nodes.items[node] = (struct summed_node){
        .parent = link.parent,
        .function = function,
        .call = call,
        .is_outermost_function = !summing->functions.items[function].depth++,
        .is_outermost_call = !summing->call_states.items[call].depth++,
    };
}

/* Leaves each node that has nothing more below it. Returns 0 after the last. */
static uint32_t next_node(struct summing *summing, const struct links *links, uint32_t node)
{
    if (links[node].first_child)
        return links[node].first_child;
    for (; node != summing->top; node = summing->nodes.items[node].parent) {
        summing->functions.items[summing->nodes.items[node].function].depth--;
        summing->call_states.items[summing->nodes.items[node].call].depth--;
        if (links[node].next_sibling)
            return links[node].next_sibling;
    }
    return 0;
}

static inline struct function_amounts *pass_function(struct summing *summing, uint32_t index)
{
    struct summed_function *function = &summing->functions.items[index];

    if (!function->is_passed)
        vector_push(&summing->passed_functions, index);
    function->is_passed = true;
    return &function->amounts;
}

/* Hands the nodes' sums to their functions and calls, and leaves the nodes empty. */
static void settle(struct summing *summing)
{
    while (summing->passed_nodes.len) {
        struct summed_node *node =
            &summing->nodes.items[summing->passed_nodes.items[--summing->passed_nodes.len]];
        struct function_amounts *function = pass_function(summing, node->function);

        if (node->is_outermost_function)
            amount_add(&function->total, node->total);
        if (node->is_outermost_call)
            summing->calls.items[node->call].weight += (double)node->total.weight;
        amount_add(&summing->nodes.items[node->parent].total, node->total);
        node->total = (struct amount){ 0 };
        node->is_passed = false;
    }
}

void summing_set_tree(struct summing *summing, const struct stack_tree *tree, uint32_t top)
{
    CLEANUP(memory_release) struct links *links = memory_zeroed(tree->nodes.len, sizeof(*links));

    settle(summing);
    for (uint32_t node = (uint32_t)tree->nodes.len; --node > top;) {
        struct links *parent = &links[tree->nodes.items[node].parent];

        links[node].next_sibling = parent->first_child;
        parent->first_child = node;
    }
    summing->top = top;
    vector_reserve(&summing->nodes, tree->nodes.len);
    summing->nodes.items[top] = (struct summed_node){ .function = NO_CALLER, .is_passed = true };
    for (uint32_t node = links[top].first_child; node; node = next_node(summing, links, node))
        enter(summing, node, tree->nodes.items[node]);
}

void summing_add(struct summing *summing, uint32_t node, struct amount amount)
{
    struct summed_node *nodes = summing->nodes.items;
    id_vector *passed = &summing->passed_nodes;
    size_t low = passed->len;

    amount_add(&summing->total, amount);
    if (node == summing->top)
        return;
    amount_add(&pass_function(summing, nodes[node].function)->own, amount);
    if (summing->wants_only_own)
        return;
    amount_add(&nodes[node].total, amount);
    for (; !nodes[node].is_passed; node = nodes[node].parent) {
        nodes[node].is_passed = true;
        vector_push(passed, node);
    }
    for (size_t high = passed->len; low + 1 < high; low++) {
        uint32_t callee = passed->items[low];

        passed->items[low] = passed->items[--high];
        passed->items[high] = callee;
    }
}

void summing_take(struct summing *summing, struct repetition *repetition)
{
    settle(summing);
    repetition->total = summing->total;
    repetition->functions.len = 0;
    vector_reserve(&repetition->functions, summing->passed_functions.len);
    vector_for_each (index, &summing->passed_functions) {
        struct summed_function *function = &summing->functions.items[*index];

        vector_push(&repetition->functions, function->amounts);
        *function = (struct summed_function){ { function->amounts.name } };
    }
    summing->passed_functions.len = 0;
    summing->total = (struct amount){ 0 };
}
