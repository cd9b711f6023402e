#include "analysis/flame_tree.h"

/* Returns where each stack has gone. The caller owns the result. */
static uint32_t *reverse(struct flame_tree *shown)
{
    const struct stack_tree *tree = shown->tree;
    uint32_t *places = memory_zeroed(tree->nodes.len, sizeof(*places));

    stack_tree_init(&shown->reversed);
    for (uint32_t leaf = shown->top + 1; leaf < tree->nodes.len; leaf++) {
        if (!tree->nodes.items[leaf].tally)
            continue;
        for (uint32_t node = leaf; node != shown->top; node = tree->nodes.items[node].parent)
            places[leaf] = stack_tree_child(&shown->reversed, places[leaf], tree->nodes.items[node].frame);
        stack_tree_add(&shown->reversed, places[leaf], *stack_tree_tally(tree, leaf));
    }
    shown->tree = &shown->reversed;
    shown->top = STACK_ROOT;
    return places;
}

/* The latest stretch of each node, which goes on for as long as it lies on the way to `leaf`. */
struct stretches {
    uint32_t *by_node;
    id_vector open, opening; /* nodes, from the root and from the leaf */
    uint64_t now;
};

static void extend_chart(struct flame_tree *shown, struct stretches *stretches, uint32_t leaf,
                         uint64_t weight)
{
    const struct stack_node *nodes = shown->tree->nodes.items;
    uint32_t node = leaf;

    for (; node != shown->top && !stretches->by_node[node]; node = nodes[node].parent)
        vector_push(&stretches->opening, node);
    while (stretches->open.len && *vector_last(&stretches->open) != node)
        stretches->by_node[stretches->open.items[--stretches->open.len]] = STACK_ROOT;
    while (stretches->opening.len) {
        node = stretches->opening.items[--stretches->opening.len];
        stretches->by_node[node] =
            stack_tree_append(&shown->chart, stretches->by_node[nodes[node].parent], nodes[node].frame);
        vector_push(&shown->starts, stretches->now);
        vector_push(&stretches->open, node);
    }
    stack_tree_add(&shown->chart, stretches->by_node[leaf], (struct tally){ .weight = weight });
    stretches->now += weight;
}

static void lay_out_in_time(struct flame_tree *shown, const struct profile *profile, const uint32_t *places)
{
    struct stretches stretches = { memory_zeroed(shown->tree->nodes.len, sizeof(uint32_t)) };

    stack_tree_init(&shown->chart);
    vector_push(&shown->starts, 0);
    vector_for_each (timeline, &profile->timelines) {
        for (size_t i = 0; i < timeline->len; i++) {
            struct timed_sample sample = timeline->samples[i];

            if (sample.node != STACK_NONE && sample.weight)
                extend_chart(shown, &stretches, places ? places[sample.node] : sample.node, sample.weight);
        }
    }
    free(stretches.by_node);
    vector_deinit(&stretches.open);
    vector_deinit(&stretches.opening);
    shown->tree = &shown->chart;
    shown->top = STACK_ROOT;
}

void flame_tree_init(struct flame_tree *shown, const struct profile *profile, bool is_reversed, bool is_chart)
{
    *shown = (struct flame_tree){ &profile->tree, profile->top };

    shown->reversed_places = is_reversed ? reverse(shown) : NULL;
    if (is_chart)
        lay_out_in_time(shown, profile, shown->reversed_places);
}

void flame_tree_deinit(struct flame_tree *shown)
{
    stack_tree_deinit(&shown->reversed);
    stack_tree_deinit(&shown->chart);
    vector_deinit(&shown->starts);
    free(shown->reversed_places);
}
