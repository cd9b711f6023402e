#include "analysis/comparison.h"

bool comparison_init(struct comparison *comparison, const struct profile *before, struct profile *after)
{
    const struct stack_tree *from = &before->tree;
    CLEANUP(memory_release) uint32_t *names = memory_zeroed(name_table_count(before->names), sizeof(*names));
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));
    size_t own_nodes = after->tree.nodes.len;
    bool shares_root = false;

    *comparison = (struct comparison){ after, memory_zeroed(own_nodes + from->nodes.len, sizeof(uint64_t)),
                                       profile_total(before).weight, profile_total(after).weight };
    places[before->top] = after->top;
    for (uint32_t i = before->top + 1; i < from->nodes.len; i++) {
        struct stack_node node = from->nodes.items[i];

        if (!names[node.frame])
            names[node.frame] = name_table_intern(after->names, name_table_get(before->names, node.frame));
        places[i] = stack_tree_child(&after->tree, places[node.parent], names[node.frame]);
        shares_root |= node.parent == before->top && places[i] < own_nodes;
        if (node.tally) {
            stack_tree_add(&after->tree, places[i], (struct tally){ 0 });
            comparison->befores[places[i]] += stack_tree_tally(from, i)->weight;
        }
    }
    return shares_root;
}

void comparison_init_from_labels(struct comparison *comparison, struct profile *both)
{
    const struct stack_tree *from = &both->tree;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));
    struct stack_tree tree;

    *comparison = (struct comparison){ both, memory_zeroed(from->nodes.len, sizeof(uint64_t)) };
    stack_tree_init(&tree);
    for (uint32_t i = both->top + 1; i < from->nodes.len; i++) {
        struct stack_node node = from->nodes.items[i];
        const struct tally *tally = stack_tree_tally(from, i);
        bool is_before = name_table_type(both->names, node.frame) == ID_LABELS;

        places[i] =
            is_before ? places[node.parent] : stack_tree_child(&tree, places[node.parent], node.frame);
        if (!tally)
            continue;
        stack_tree_add(&tree, places[i], is_before ? (struct tally){ 0 } : *tally);
        if (is_before) {
            comparison->befores[places[i]] += tally->weight;
            comparison->total_before += tally->weight;
        }
    }
    profile_replace_tree(both, tree, places);
    both->top = STACK_ROOT;
    comparison->total_after = profile_total(both).weight;
}

void comparison_deinit(struct comparison *comparison)
{
    free(comparison->befores);
}

void comparison_normalize(struct comparison *comparison)
{
    uint64_t total = comparison->total_before;

    comparison->total_before = 0;
    for (size_t node = 0; total && node < comparison->profile->tree.nodes.len; node++) {
        uint64_t *before = &comparison->befores[node];

        *before = (uint64_t)((unsigned __int128)*before * comparison->total_after / total);
        comparison->total_before += *before;
    }
}

struct sides {
    uint64_t before, after;
};

struct function_sums {
    struct sides own, with_callees;
    uint32_t last_stack; /* the last one added to `with_callees`, so that a recursive stack is added once */
};

static void add_sides(struct sides *sum, struct sides more)
{
    sum->before += more.before;
    sum->after += more.after;
}

static struct share_change shares_of(struct sides part, struct sides total)
{
    return (struct share_change){ percent_of(part.before, total.before),
                                  percent_of(part.after, total.after) };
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

void comparison_rank(const struct comparison *comparison, change_vector *changes)
{
    const struct profile *profile = comparison->profile;
    const struct stack_node *nodes = profile->tree.nodes.items;
    uint32_t name_count = name_table_count(profile->names);
    CLEANUP(memory_release) struct function_sums *sums = memory_zeroed(name_count, sizeof(*sums));
    struct sides total = { comparison->total_before, comparison->total_after };

    for (uint32_t leaf = profile->top + 1; leaf < profile->tree.nodes.len; leaf++) {
        const struct tally *tally = stack_tree_tally(&profile->tree, leaf);

        if (!tally)
            continue;

        struct sides weights = { comparison->befores[leaf], tally->weight };
        add_sides(&sums[nodes[leaf].frame].own, weights);
        for (uint32_t node = leaf; node != profile->top; node = nodes[node].parent) {
            struct function_sums *function = &sums[nodes[node].frame];

            if (function->last_stack != leaf)
                add_sides(&function->with_callees, weights);
            function->last_stack = leaf;
        }
    }
    for (uint32_t name = 0; name < name_count; name++) {
        if (sums[name].last_stack)
            vector_push(changes, (struct function_change){ name, shares_of(sums[name].own, total),
                                                           shares_of(sums[name].with_callees, total) });
    }
    if (changes->len)
        qsort_r(changes->items, changes->len, sizeof(*changes->items), compare_changes, profile->names);
}
