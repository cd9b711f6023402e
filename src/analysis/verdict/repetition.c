#include "analysis/verdict/repetition.h"

#include "analysis/verdict/pool.h"
#include "analysis/verdict/summing.h"

void repetition_init(struct repetition *repetition, const struct profile *profile)
{
    CLEANUP(summing_deinit) struct summing summing = { profile->names };

    summing_set_tree(&summing, &profile->tree, profile->top);
    for (uint32_t node = profile->top; node < profile->tree.nodes.len; node++) {
        const struct tally *tally = stack_tree_tally(&profile->tree, node);

        if (tally)
            summing_add(&summing, node, (struct amount){ tally->weight, tally->samples });
    }
    *repetition = (struct repetition){ 0 };
    summing_take(&summing, repetition);
    repetition->calls = summing.calls;
    summing.calls = (call_vector){ 0 };
}

void repetition_deinit(struct repetition *repetition)
{
    vector_deinit(&repetition->functions);
    vector_deinit(&repetition->calls);
}

void repetitions_add_calls(struct repetitions *side, const call_vector *calls)
{
    vector_for_each (call, calls) {
        uint32_t index = id_map_intern(&side->call_indexes, stack_branch_key(call->caller, call->callee),
                                       (uint32_t)side->calls.len + 1) -
                         1;

        if (index == side->calls.len)
            vector_push(&side->calls, *call);
        else
            side->calls.items[index].weight += call->weight;
    }
}

void repetitions_add(struct repetitions *side, struct repetition *repetition)
{
    repetitions_add_calls(side, &repetition->calls);
    vector_deinit(&repetition->calls);
    vector_push(&side->list, *repetition);
    *repetition = (struct repetition){ 0 };
}

size_t repetitions_count(const struct repetitions *side)
{
    return side->pool ? side->pool->total.count : side->list.len;
}

void repetitions_deinit(struct repetitions *side)
{
    pool_destroy(side->pool);
    vector_for_each (repetition, &side->list)
        repetition_deinit(repetition);
    vector_deinit(&side->list);
    vector_deinit(&side->calls);
    id_map_deinit(&side->call_indexes);
}
