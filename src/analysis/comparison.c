#include "analysis/comparison.h"

bool comparison_join(struct profile *after, const struct profile *before)
{
    const struct stack_tree *from = &before->tree;
    CLEANUP(memory_release) uint32_t *names = memory_zeroed(name_table_count(before->names), sizeof(*names));
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));
    size_t own_nodes = after->tree.nodes.len;
    bool shares_root = false;

    vector_for_each (tally, &after->tree.tallies)
        tally->before = 0;
    places[before->top] = after->top;
    for (uint32_t i = before->top + 1; i < from->nodes.len; i++) {
        struct stack_node node = from->nodes.items[i];

        if (!names[node.frame])
            names[node.frame] = name_table_intern(after->names, name_table_get(before->names, node.frame));
        places[i] = stack_tree_child(&after->tree, places[node.parent], names[node.frame]);
        shares_root |= node.parent == before->top && places[i] < own_nodes;
        if (node.tally)
            stack_tree_add(&after->tree, places[i],
                           (struct tally){ .before = stack_tree_tally(from, i)->weight });
    }
    return shares_root;
}

void comparison_normalize(struct profile *comparison)
{
    struct tally total = profile_total(comparison);

    vector_for_each (tally, &comparison->tree.tallies) {
        if (total.before)
            tally->before = (uint64_t)((unsigned __int128)tally->before * total.weight / total.before);
    }
}

struct function_sums {
    struct tally own, with_callees;
    uint32_t last_stack; /* that added to `with_callees`, so that recursion adds once */
};

static void add_sides(struct tally *sum, const struct tally *more)
{
    sum->weight += more->weight;
    sum->before += more->before;
}

static struct share_change shares_of(struct tally part, struct tally total)
{
    return (struct share_change){ percent_of(part.before, total.before),
                                  percent_of(part.weight, total.weight) };
}

static int compare_growth(struct share_change a, struct share_change b)
{
    return ORDER_OF(b.after - b.before, a.after - a.before);
}

static int compare_changes(const void *left, const void *right, void *names)
{
    const struct function_change *a = left, *b = right;
    int order = compare_growth(a->own, b->own);

    if (!order)
        order = compare_growth(a->with_callees, b->with_callees);
    return order ? order : slice_compare(name_table_get(names, a->name), name_table_get(names, b->name));
}

void comparison_rank(const struct profile *comparison, change_vector *changes)
{
    const struct stack_node *nodes = comparison->tree.nodes.items;
    uint32_t name_count = name_table_count(comparison->names);
    CLEANUP(memory_release) struct function_sums *sums = memory_zeroed(name_count, sizeof(*sums));
    struct tally total = profile_total(comparison);

    for (uint32_t leaf = comparison->top + 1; leaf < comparison->tree.nodes.len; leaf++) {
        const struct tally *tally = stack_tree_tally(&comparison->tree, leaf);

        if (!tally)
            continue;
        add_sides(&sums[nodes[leaf].frame].own, tally);
        for (uint32_t node = leaf; node != comparison->top; node = nodes[node].parent) {
            struct function_sums *function = &sums[nodes[node].frame];

            if (function->last_stack != leaf)
                add_sides(&function->with_callees, tally);
            function->last_stack = leaf;
        }
    }
    for (uint32_t name = 0; name < name_count; name++) {
        if (sums[name].last_stack)
            vector_push(changes, (struct function_change){ name, shares_of(sums[name].own, total),
                                                           shares_of(sums[name].with_callees, total) });
    }
    if (changes->len)
        qsort_r(changes->items, changes->len, sizeof(*changes->items), compare_changes, comparison->names);
}
