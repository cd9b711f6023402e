/* A function's total has moved by as much as its own weight has, its callees' totals have, and calls have
 * passed between it and other callers. */
#include "analysis/verdict/moves.h"

/* A new wrapper has a little weight of its own, which is judged apart. */
#define TOLERATED_PART 0.05

/* The changes of the calls of one function. Each array has the falls first and the rises second. */
struct callee_sums {
    double all[2];
    double passed[2];         /* those that may have gone to or come from another caller */
    bool has_novel_caller[2]; /* one that is gone, and one that is new */
    bool is_visited;
};

struct mover {
    struct function_verdict *functions;
    const struct call_graph *graph;
    struct callee_sums *sums;
};

static bool is_rise(const struct call_change *call)
{
    return call->after > call->before;
}

static double size_of(const struct call_change *call)
{
    return fabs(call->after - call->before);
}

/* Every call changes by chance, so there must be a sign that this one did not. */
static bool may_have_passed(const struct mover *mover, const struct call_change *call)
{
    return moves_novelty(call->before, call->after) ||
           mover->sums[call->callee].has_novel_caller[!is_rise(call)] ||
           moves_direction(&mover->functions[call->caller].total) == (is_rise(call) ? 1 : -1);
}

static void sum_calls(const struct mover *mover, size_t count)
{
    vector_for_each (call, &mover->graph->calls) {
        mover->sums[call->callee].all[is_rise(call)] += size_of(call);
        if (call->caller == count)
            continue;

        const struct change *caller = &mover->functions[call->caller].total;
        if (caller->is_found && moves_novelty(caller->before, caller->after))
            mover->sums[call->callee].has_novel_caller[is_rise(call)] = true;
    }
    vector_for_each (call, &mover->graph->calls) {
        if (call->caller == count || may_have_passed(mover, call))
            mover->sums[call->callee].passed[is_rise(call)] += size_of(call);
    }
}

static double moved_by(const struct mover *mover, const struct call_change *call)
{
    const struct callee_sums *sums = &mover->sums[call->callee];
    double direction = is_rise(call) ? 1 : -1;

    if (size_of(call) == 0)
        return 0;

    double part = fmax(direction * mover->functions[call->callee].total.moved, 0) / sums->all[is_rise(call)];
    if (may_have_passed(mover, call))
        part += sums->passed[!is_rise(call)] / sums->passed[is_rise(call)];
    return direction * size_of(call) * fmin(part, 1);
}

static void settle_total(const struct mover *mover, uint32_t index)
{
    struct function_verdict *function = &mover->functions[index];
    double moved = function->own.moved;

    for (size_t i = mover->graph->starts[index]; i < mover->graph->starts[index + 1]; i++)
        moved += moved_by(mover, &mover->graph->calls.items[i]);
    function->total.moved = moved;
    moves_settle(&function->total, TOLERATED_PART);
}

struct visit {
    uint32_t function;
    size_t next_call;
};

void moves_find_totals(function_verdict_vector *functions, const struct call_graph *graph)
{
    uint32_t count = (uint32_t)functions->len;
    CLEANUP(memory_release) struct callee_sums *sums = memory_zeroed(count + 1, sizeof(*sums));
    struct mover mover = { functions->items, graph, sums };
    VECTOR(struct visit) path = { 0 };

    sum_calls(&mover, count);
    /* Callees are settled before their callers, except within a circle of calls. */
    vector_push(&path, (struct visit){ count, graph->starts[count] });
    while (path.len) {
        struct visit *visit = vector_last(&path);

        if (visit->next_call == graph->starts[visit->function + 1]) {
            if (--path.len)
                settle_total(&mover, visit->function);
            continue;
        }

        uint32_t callee = graph->calls.items[visit->next_call++].callee;
        if (!sums[callee].is_visited)
            vector_push(&path, (struct visit){ callee, graph->starts[callee] });
        sums[callee].is_visited = true;
    }
    vector_deinit(&path);
}
