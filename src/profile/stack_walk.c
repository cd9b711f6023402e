#include "profile/stack_walk.h"

#include "profile/frame.h"

/* A node's own line and the lines of its callees are separate steps, with the keys `a` and `a;`, because a
 * sibling such as `a b` sorts between the two. */
struct walk_step {
    struct slice name;
    uint32_t node, depth;
    uint32_t chains;
    bool is_subtree;
};

/* The byte at `index` of the step's sort key, or -1 past its end. */
static int key_byte(const struct walk_step *step, size_t index)
{
    if (index < step->name.len)
        return (unsigned char)step->name.data[index];
    return step->is_subtree ? ';' : -1;
}

/* A picture keeps frames of one name apart by this. */
static uint16_t kind_of(const struct stack_walk *walk, const struct walk_step *step)
{
    return frame_get(walk->names, walk->tree->nodes.items[step->node].frame).kind;
}

static int compare_descending(const void *left, const void *right, void *context)
{
    const struct stack_walk *walk = context;
    const struct walk_step *a = right, *b = left;
    size_t shared = MIN_OF(a->name.len, b->name.len);
    int order = memcmp(a->name.data, b->name.data, shared);

    if (!order)
        order = key_byte(a, shared) - key_byte(b, shared);
    return order ? order : ORDER_OF(kind_of(walk, a), kind_of(walk, b));
}

static bool chain_goes_on(const struct stack_tree *tree, uint32_t node)
{
    return node + 1 < tree->nodes.len && tree->nodes.items[node + 1].parent == node;
}

static void push_child(struct stack_walk *walk, struct branch child, uint32_t depth)
{
    const struct tally *tally = stack_tree_tally(walk->tree, child.node);

    if (chain_goes_on(walk->tree, child.node) || branch_index_get(&walk->index, child.node).len)
        vector_push(&walk->pending, (struct walk_step){ .node = child.node, depth, child.chains, true });
    if (tally) {
        __builtin_prefetch(tally);
        vector_push(&walk->pending, (struct walk_step){ .node = child.node, depth, 1, false });
    }
}

static void push_children(struct stack_walk *walk, struct branch parent, uint32_t depth)
{
    struct branch_list branches = branch_index_get(&walk->index, parent.node);
    size_t start = walk->pending.len;

    for (size_t i = 0; i < branches.len; i++)
        __builtin_prefetch(&walk->tree->nodes.items[branches.items[i].node]);
    for (size_t i = 0; i < branches.len; i++) {
        push_child(walk, branches.items[i], depth);
        parent.chains -= branches.items[i].chains;
    }
    if (chain_goes_on(walk->tree, parent.node))
        push_child(walk, (struct branch){ parent.node + 1, parent.chains }, depth);

    size_t count = walk->pending.len - start;
    if (!branches.len || count < 2)
        return;

    struct walk_step *steps = &walk->pending.items[start];
    for (size_t i = 0; i < count; i++)
        steps[i].name = name_table_get(walk->names, walk->tree->nodes.items[steps[i].node].frame);
    qsort_r(steps, count, sizeof(*steps), compare_descending, walk);
}

void stack_walk_init(struct stack_walk *walk, const struct stack_tree *tree, const struct name_table *names,
                     uint32_t top)
{
    *walk = (struct stack_walk){ .tree = tree, .names = names };
    branch_index_init(&walk->index, tree);
    push_children(walk, (struct branch){ top, walk->index.chains }, 0);
}

void stack_walk_init_part(struct stack_walk *part, const struct stack_walk *whole)
{
    *part = (struct stack_walk){
        .tree = whole->tree, .names = whole->names, .index = whole->index, .is_part = true
    };
}

void stack_walk_deinit(struct stack_walk *walk)
{
    if (!walk->is_part)
        branch_index_deinit(&walk->index);
    vector_deinit(&walk->frames);
    vector_deinit(&walk->path);
    vector_deinit(&walk->pending);
}

/* Rebuilds the path from the root: a part of a walk starts in the middle of the tree. */
static void move_to(struct stack_walk *walk, uint32_t node, size_t depth)
{
    size_t known = walk->frames.len;

    vector_reserve(&walk->frames, depth + 1);
    vector_reserve(&walk->path, depth + 1);
    walk->frames.len = ++depth;
    do {
        depth--;
        walk->path.items[depth] = node;
        walk->frames.items[depth] = walk->tree->nodes.items[node].frame;
        node = walk->tree->nodes.items[node].parent;
    } while (depth && (depth > known || walk->path.items[depth - 1] != node));
    walk->kept = MIN_OF(walk->kept, depth);
}

bool stack_walk_next(struct stack_walk *walk)
{
    /* A part can end in a subtree that has no stacks, so its frames need not be those of its last stack. */
    if (!walk->has_ended)
        walk->kept = walk->frames.len;
    walk->has_ended = false;
    while (walk->pending.len) {
        struct walk_step step = walk->pending.items[--walk->pending.len];

        move_to(walk, step.node, step.depth);
        if (!step.is_subtree) {
            walk->node = step.node;
            return true;
        }
        push_children(walk, (struct branch){ step.node, step.chains }, step.depth + 1);
    }
    walk->has_ended = true;
    return false;
}

bool stack_walk_hand_over(struct stack_walk *whole, struct stack_walk *part, size_t count)
{
    for (size_t given = 0; whole->pending.len && given < count;) {
        struct walk_step step = whole->pending.items[--whole->pending.len];

        if (step.is_subtree && step.chains > count) {
            push_children(whole, (struct branch){ step.node, step.chains }, step.depth + 1);
        } else {
            vector_push(&part->pending, step);
            given += step.chains;
        }
    }
    for (size_t low = 0, high = part->pending.len; low + 1 < high; low++, high--) {
        struct walk_step step = part->pending.items[low];

        part->pending.items[low] = part->pending.items[high - 1];
        part->pending.items[high - 1] = step;
    }
    return part->pending.len;
}

void stack_text_deinit(struct stack_text *text)
{
    buffer_deinit(&text->bytes);
    vector_deinit(&text->ends);
}
