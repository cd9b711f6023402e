#include "profile/stack_tree.h"

void stack_tree_init(struct stack_tree *tree)
{
    *tree = (struct stack_tree){ 0 };
    stack_tree_clear(tree);
}

void stack_tree_deinit(struct stack_tree *tree)
{
    mapped_vector_deinit(&tree->nodes);
    mapped_vector_deinit(&tree->tallies);
    id_map_deinit(&tree->branches);
}

void stack_tree_clear(struct stack_tree *tree)
{
    tree->nodes.len = tree->tallies.len = 0;
    tree->generation++;
    id_map_clear(&tree->branches);
    mapped_vector_push(&tree->nodes, (struct stack_node){ .parent = STACK_NONE });
}

uint32_t stack_tree_append(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    if (UNLIKELY(tree->nodes.len == STACK_NONE))
        memory_exhausted();
    mapped_vector_push(&tree->nodes, (struct stack_node){ .parent = parent, .frame = frame });
    return (uint32_t)tree->nodes.len - 1;
}

static __attribute__((noinline)) void fill_in_branches(struct stack_tree *tree)
{
    for (uint32_t i = 1; i < tree->nodes.len; i++) {
        const struct stack_node *node = &tree->nodes.items[i];

        if (node->parent + 1 != i)
            id_map_intern(&tree->branches, stack_branch_key(node->parent, node->frame), i);
    }
    tree->lacks_branches = false;
}

uint32_t stack_tree_branch(struct stack_tree *tree, uint32_t parent, uint32_t frame)
{
    uint32_t fresh = (uint32_t)tree->nodes.len;

    if (parent + 1 != fresh) {
        if (UNLIKELY(tree->lacks_branches))
            fill_in_branches(tree);

        uint32_t node = id_map_intern(&tree->branches, stack_branch_key(parent, frame), fresh);

        if (node != fresh)
            return node;
    }
    return stack_tree_append(tree, parent, frame);
}

void stack_tree_merge(struct stack_tree *tree, const struct stack_tree *from, id_vector *places)
{
    vector_reserve(places, from->nodes.len);
    places->len = from->nodes.len;
    places->items[STACK_ROOT] = STACK_ROOT;
    for (uint32_t i = 1; i < from->nodes.len; i++) {
        const struct stack_node *node = &from->nodes.items[i];
        uint32_t place = stack_tree_child(tree, places->items[node->parent], node->frame);

        places->items[i] = place;
        if (node->tally)
            stack_tree_add(tree, place, *stack_tree_tally(from, i));
    }
}
