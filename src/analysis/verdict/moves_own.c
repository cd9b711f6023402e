/* Functions that are new or gone form a group if one calls another or they share a caller. Within a group,
 * those of like weight pair off as renamed. What is left goes to their callers, as inlined; then to the
 * callers' other callees; and last to one another, as when a function is split. */
#include "analysis/verdict/moves.h"

/* With fewer samples a function may be missing from a side by chance. */
#define FEWEST_SAMPLES 10
#define MOST_PAIR_RATIO 1.25

struct place {
    int novelty;
    bool is_paired;
    /* Towards the leader of its group. A function that stays is in none, and stands for its callees. */
    uint32_t link;

    /* Of a leader. The arrays have the gone functions first, and the new ones second. */
    double unpaired[2], traded[2];
    double surplus[2]; /* what the pairs leave over */
};

struct mover {
    struct function_verdict *functions;
    struct place *places; /* by function, and one more for the roots' caller */
    uint32_t count;
};

struct member {
    uint32_t leader, function;
    int novelty;
    double size;
};

static uint32_t leader_of(const struct mover *mover, uint32_t index)
{
    struct place *places = mover->places;

    while (places[index].link != index)
        index = places[index].link = places[places[index].link].link;
    return index;
}

static struct place *group_of(const struct mover *mover, uint32_t index)
{
    return &mover->places[leader_of(mover, index)];
}

static void form_groups(const struct mover *mover, const struct series_table *table,
                        const struct call_graph *graph)
{
    for (uint32_t i = 0; i < mover->count; i++) {
        const struct change *total = &mover->functions[i].total;
        const struct moments *weights = table->functions.items[i].total.on[SCALE_WEIGHT];
        double weight = weights[SIDE_BEFORE].mean * weights[SIDE_BEFORE].count +
                        weights[SIDE_AFTER].mean * weights[SIDE_AFTER].count;

        mover->places[i].link = i;
        if (total->is_found || weight >= FEWEST_SAMPLES * table->sample_weight)
            mover->places[i].novelty = moves_novelty(total->before, total->after);
    }
    mover->places[mover->count].link = mover->count;
    vector_for_each (call, &graph->calls) {
        uint32_t leader = leader_of(mover, call->caller);

        if (mover->places[call->callee].novelty)
            group_of(mover, call->callee)->link = leader;
    }
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    if (a->leader != b->leader)
        return ORDER_OF(a->leader, b->leader);
    return a->size != b->size ? ORDER_OF(b->size, a->size) : ORDER_OF(a->function, b->function);
}

static bool try_pair(const struct mover *mover, const struct member *heavier, const struct member *lighter)
{
    struct change *first = &mover->functions[heavier->function].own,
                  *second = &mover->functions[lighter->function].own;

    if (heavier->leader != lighter->leader || heavier->size > MOST_PAIR_RATIO * lighter->size ||
        heavier->size - lighter->size > hypot(first->margin, second->margin))
        return false;
    first->moved = heavier->novelty * lighter->size;
    second->moved = -first->moved;
    mover->places[heavier->function].is_paired = mover->places[lighter->function].is_paired = true;
    mover->places[heavier->leader].surplus[heavier->novelty > 0] += heavier->size - lighter->size;
    return true;
}

static void pair_renamed(const struct mover *mover)
{
    VECTOR(struct member) members = { 0 };
    size_t waiting[2] = { 0, 0 }; /* among the gone and the new: the heaviest that may still find a partner */

    for (uint32_t i = 0; i < mover->count; i++) {
        int novelty = mover->places[i].novelty;
        double size = novelty * change_size(&mover->functions[i].own);

        if (size > 0)
            vector_push(&members, (struct member){ leader_of(mover, i), i, novelty, size });
    }
    vector_sort(&members, compare_members);
    for (size_t i = 0; i < members.len; i++) {
        const struct member *lighter = &members.items[i];

        for (size_t *next = &waiting[lighter->novelty < 0]; *next < i; ++*next) {
            const struct member *heavier = &members.items[*next];

            if (heavier->novelty != lighter->novelty && !mover->places[heavier->function].is_paired &&
                try_pair(mover, heavier, lighter))
                break;
        }
    }
    vector_for_each (member, &members) {
        if (!mover->places[member->function].is_paired)
            mover->places[member->leader].unpaired[member->novelty > 0] += member->size;
    }
    vector_deinit(&members);
}

static double unexplained(const struct change *change, int direction)
{
    return fmax(direction * (change_size(change) - change->moved), 0);
}

static double untraded(const struct place *group, int novelty)
{
    return group->unpaired[novelty > 0] - group->traded[novelty > 0];
}

/* Explains up to `most` of a found change by what the group has lost or gained on balance. */
static void trade_with_group(struct change *own, struct place *group, double most)
{
    int direction = moves_direction(own);
    double balance = untraded(group, -direction) - untraded(group, direction);
    double amount = fmax(fmin(fmin(unexplained(own, direction), most), balance), 0);

    own->moved += direction * amount;
    group->traded[direction < 0] += amount;
}

static void find_inlining(const struct mover *mover, const struct call_change *call)
{
    struct change *own = &mover->functions[call->caller].own;
    struct function_verdict *callee = &mover->functions[call->callee];
    int direction = moves_direction(own);
    double given = direction * (call->before - call->after);

    if (given <= 0 || mover->places[call->callee].is_paired)
        return;
    if (mover->places[call->callee].novelty) {
        trade_with_group(own, group_of(mover, call->callee), given);
    } else if (moves_novelty(call->before, call->after) || moves_direction(&callee->total) == -direction ||
               moves_direction(&callee->own) == -direction) {
        /* The callee stays, as it is inlined only in some places. */
        double amount = fmin(unexplained(own, direction), given);

        own->moved += direction * amount;
        callee->own.moved -= direction * fmin(amount, unexplained(&callee->own, -direction));
    }
}

static void share_out(const struct mover *mover, uint32_t index)
{
    const struct place *group = group_of(mover, index);
    int novelty = mover->places[index].novelty;
    double unpaired = group->unpaired[novelty > 0];
    double offered = group->traded[novelty > 0] + untraded(group, -novelty) +
                     fmax(group->surplus[novelty < 0] - group->surplus[novelty > 0], 0);

    if (unpaired > 0)
        mover->functions[index].own.moved =
            change_size(&mover->functions[index].own) * fmin(offered / unpaired, 1);
}

void moves_find_own(function_verdict_vector *functions, const struct series_table *table,
                    const struct call_graph *graph)
{
    CLEANUP(memory_release) struct place *places = memory_zeroed(functions->len + 1, sizeof(*places));
    struct mover mover = { functions->items, places, (uint32_t)functions->len };

    form_groups(&mover, table, graph);
    pair_renamed(&mover);
    vector_for_each (call, &graph->calls) {
        if (call->caller < mover.count && call->caller != call->callee && !places[call->caller].novelty)
            find_inlining(&mover, call);
    }
    vector_for_each (call, &graph->calls) {
        struct change *own = &mover.functions[call->callee].own;
        int direction = moves_direction(own);

        if (direction && !places[call->callee].novelty)
            trade_with_group(own, group_of(&mover, call->caller), direction * (call->after - call->before));
    }
    for (uint32_t i = 0; i < mover.count; i++) {
        if (places[i].novelty && !places[i].is_paired)
            share_out(&mover, i);
        moves_settle(&mover.functions[i].own, 0);
    }
}
