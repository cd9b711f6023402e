#include "profile/stack_walk.h"

/* A node's own line and the lines below it sort apart, as `a` and `a;`, since `a b` lies between. */
struct walk_step {
    uint32_t node, depth;
    bool is_subtree;
};

/* The byte at `index` of the step's sort key, or -1 past its end. */
static int key_byte(const struct walk_step *step, struct slice name, size_t index)
{
    if (index < name.len)
        return (unsigned char)name.data[index];
    return step->is_subtree ? ';' : -1;
}

static int compare_descending(const void *left, const void *right, void *context)
{
    const struct stack_walk *walk = context;
    const struct walk_step *a = right, *b = left;
    struct slice a_name = name_table_get(walk->names, walk->tree->nodes.items[a->node].frame);
    struct slice b_name = name_table_get(walk->names, walk->tree->nodes.items[b->node].frame);
    size_t shared = MIN_OF(a_name.len, b_name.len);
    int order = memcmp(a_name.data, b_name.data, shared);

    return order ? order : key_byte(a, a_name, shared) - key_byte(b, b_name, shared);
}

static void push_children(struct stack_walk *walk, uint32_t parent, uint32_t depth)
{
    size_t start = walk->pending.len;
    uint32_t first = walk->first_child[parent];

    for (uint32_t child = first; child; child = walk->next_sibling[child]) {
        if (walk->first_child[child])
            vector_push(&walk->pending, (struct walk_step){ child, depth, true });
        if (walk->tree->nodes.items[child].tally)
            vector_push(&walk->pending, (struct walk_step){ child, depth, false });
    }
    if (walk->pending.len - start > 1 && walk->next_sibling[first])
        qsort_r(walk->pending.items + start, walk->pending.len - start, sizeof(struct walk_step),
                compare_descending, walk);
}

void stack_walk_init(struct stack_walk *walk, const struct stack_tree *tree, const struct name_table *names,
                     uint32_t top)
{
    *walk = (struct stack_walk){
        .tree = tree,
        .names = names,
        .first_child = memory_zeroed(tree->nodes.len, sizeof(uint32_t)),
        .next_sibling = memory_zeroed(tree->nodes.len, sizeof(uint32_t)),
    };
    for (uint32_t node = 1; node < tree->nodes.len; node++) {
        uint32_t *first = &walk->first_child[tree->nodes.items[node].parent];

        walk->next_sibling[node] = *first;
        *first = node;
    }
    push_children(walk, top, 0);
}

void stack_walk_deinit(struct stack_walk *walk)
{
    free(walk->first_child);
    free(walk->next_sibling);
    vector_deinit(&walk->frames);
    vector_deinit(&walk->pending);
}

bool stack_walk_next(struct stack_walk *walk)
{
    walk->kept = walk->frames.len;
    while (walk->pending.len) {
        struct walk_step step = walk->pending.items[--walk->pending.len];

        walk->kept = MIN_OF(walk->kept, step.depth);
        walk->frames.len = step.depth;
        vector_push(&walk->frames, walk->tree->nodes.items[step.node].frame);
        if (!step.is_subtree) {
            walk->node = step.node;
            return true;
        }
        push_children(walk, step.node, step.depth + 1);
    }
    return false;
}
