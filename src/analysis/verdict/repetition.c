#include "analysis/verdict/repetition.h"

#include "profile/frame.h"

struct node_sums {
    struct amount total;
    uint32_t first_child, next_sibling;
    uint32_t function, call; /* indexes in the repetition */
};

struct summing {
    struct repetition *repetition;
    const struct profile *profile;
    struct node_sums *nodes;
    struct id_map function_indexes; /* by name, plus 1 */
    struct id_map call_indexes;     /* by calling function and called frame, plus 1 */
    id_vector callees;              /* by call: the function */
    id_vector depths, call_depths;  /* how often each function and each call is on the present stack */
};

static void add_amount(struct amount *sum, struct amount more)
{
    sum->weight += more.weight;
    sum->samples += more.samples;
}

static struct amount own_amount(const struct stack_tree *tree, uint32_t node)
{
    const struct tally *tally = stack_tree_tally(tree, node);

    return tally ? (struct amount){ tally->weight, tally->samples } : (struct amount){ 0 };
}

static void add_up_and_link(struct summing *summing)
{
    const struct stack_tree *tree = &summing->profile->tree;

    for (uint32_t node = (uint32_t)tree->nodes.len; --node > summing->profile->top;) {
        struct node_sums *sums = &summing->nodes[node],
                         *parent = &summing->nodes[tree->nodes.items[node].parent];

        add_amount(&sums->total, own_amount(tree, node));
        add_amount(&parent->total, sums->total);
        sums->next_sibling = parent->first_child;
        parent->first_child = node;
    }
}

static uint32_t find_function(struct summing *summing, uint32_t name)
{
    struct repetition *repetition = summing->repetition;
    uint32_t index =
        id_map_intern(&summing->function_indexes, name, (uint32_t)repetition->functions.len + 1) - 1;

    if (index == repetition->functions.len) {
        vector_push(&repetition->functions, (struct function_amounts){ name });
        vector_push(&summing->depths, 0);
    }
    return index;
}

static uint32_t find_call(struct summing *summing, uint32_t caller, uint32_t frame)
{
    struct repetition *repetition = summing->repetition;
    uint32_t index = id_map_intern(&summing->call_indexes, stack_branch_key(caller, frame),
                                   (uint32_t)repetition->calls.len + 1) -
                     1;

    if (index == repetition->calls.len) {
        uint32_t name = frame_get(summing->profile->names, frame).name, callee = find_function(summing, name);

        vector_push(&summing->callees, callee);
        vector_push(&summing->call_depths, 0);
        vector_push(&repetition->calls,
                    (struct call){ caller == NO_CALLER ? NO_CALLER : repetition->functions.items[caller].name,
                                   name });
    }
    return index;
}

static void enter(struct summing *summing, uint32_t node)
{
    const struct stack_tree *tree = &summing->profile->tree;
    struct stack_node link = tree->nodes.items[node];
    struct node_sums *sums = &summing->nodes[node];

    sums->call = find_call(summing, summing->nodes[link.parent].function, link.frame);
    sums->function = summing->callees.items[sums->call];

    struct function_amounts *function = &summing->repetition->functions.items[sums->function];
    add_amount(&function->own, own_amount(tree, node));
    if (!summing->depths.items[sums->function]++)
        add_amount(&function->total, sums->total);
    if (!summing->call_depths.items[sums->call]++)
        summing->repetition->calls.items[sums->call].weight += (double)sums->total.weight;
}

/* Leaves each node that has nothing more below it. Returns 0 after the last. */
static uint32_t next_node(struct summing *summing, uint32_t node)
{
    if (summing->nodes[node].first_child)
        return summing->nodes[node].first_child;
    for (; node != summing->profile->top; node = summing->profile->tree.nodes.items[node].parent) {
        summing->depths.items[summing->nodes[node].function]--;
        summing->call_depths.items[summing->nodes[node].call]--;
        if (summing->nodes[node].next_sibling)
            return summing->nodes[node].next_sibling;
    }
    return 0;
}

void repetition_init(struct repetition *repetition, const struct profile *profile)
{
    CLEANUP(memory_release) struct node_sums *nodes = memory_zeroed(profile->tree.nodes.len, sizeof(*nodes));
    struct summing summing = { repetition, profile, nodes };
    struct tally total = profile_total(profile);

    *repetition = (struct repetition){ { total.weight, total.samples } };
    add_up_and_link(&summing);
    nodes[profile->top].function = NO_CALLER;
    for (uint32_t node = nodes[profile->top].first_child; node; node = next_node(&summing, node))
        enter(&summing, node);
    id_map_deinit(&summing.function_indexes);
    id_map_deinit(&summing.call_indexes);
    vector_deinit(&summing.callees);
    vector_deinit(&summing.depths);
    vector_deinit(&summing.call_depths);
}

void repetition_deinit(struct repetition *repetition)
{
    vector_deinit(&repetition->functions);
    vector_deinit(&repetition->calls);
}

void repetitions_add(struct repetitions *side, struct repetition *repetition)
{
    vector_for_each (call, &repetition->calls) {
        uint32_t index = id_map_intern(&side->call_indexes, stack_branch_key(call->caller, call->callee),
                                       (uint32_t)side->calls.len + 1) -
                         1;

        if (index == side->calls.len)
            vector_push(&side->calls, *call);
        else
            side->calls.items[index].weight += call->weight;
    }
    vector_deinit(&repetition->calls);
    vector_push(&side->list, *repetition);
    *repetition = (struct repetition){ 0 };
}

void repetitions_deinit(struct repetitions *side)
{
    vector_for_each (repetition, &side->list)
        repetition_deinit(repetition);
    vector_deinit(&side->list);
    vector_deinit(&side->calls);
    id_map_deinit(&side->call_indexes);
}
