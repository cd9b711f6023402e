#include "analysis/verdict/call_graph.h"

static int compare_calls(const void *left, const void *right)
{
    const struct call_change *a = left, *b = right;

    return ORDER_OF(stack_branch_key(a->caller, a->callee), stack_branch_key(b->caller, b->callee));
}

static void add_side(struct call_graph *graph, const struct series_table *table, enum scale scale,
                     enum side side)
{
    vector_for_each (call, &table->sides[side].calls) {
        const struct series *callee = &series_table_find(table, call->callee)->total;
        struct moments weights = callee->on[SCALE_WEIGHT][side];
        struct call_change change = {
            call->caller == NO_CALLER ? (uint32_t)table->functions.len : table->indexes[call->caller],
            table->indexes[call->callee],
        };

        if (call->weight == 0)
            continue;
        *(side == SIDE_BEFORE ? &change.before : &change.after) =
            call->weight / (weights.mean * weights.count) * callee->on[scale][side].mean;
        vector_push(&graph->calls, change);
    }
}

void call_graph_init(struct call_graph *graph, const struct series_table *table, enum scale scale)
{
    size_t kept = 0;

    *graph = (struct call_graph){ .starts = memory_zeroed(table->functions.len + 2, sizeof(*graph->starts)) };
    add_side(graph, table, scale, SIDE_BEFORE);
    add_side(graph, table, scale, SIDE_AFTER);
    vector_sort(&graph->calls, compare_calls);
    vector_for_each (call, &graph->calls) {
        if (kept && !compare_calls(&graph->calls.items[kept - 1], call)) {
            graph->calls.items[kept - 1].before += call->before;
            graph->calls.items[kept - 1].after += call->after;
        } else {
            graph->calls.items[kept++] = *call;
            graph->starts[call->caller + 1]++;
        }
    }
    graph->calls.len = kept;
    for (size_t i = 0; i <= table->functions.len; i++)
        graph->starts[i + 1] += graph->starts[i];
}

void call_graph_deinit(struct call_graph *graph)
{
    vector_deinit(&graph->calls);
    free(graph->starts);
}
