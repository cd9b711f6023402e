#include "profile/stack_walk.h"

#include <endian.h>

#include "base/threshold.h"
#include "profile/frame.h"

#define INSERTION_SORT_MAX THRESHOLD(6, 2)

/* The first 16 bytes of a sort key, as a number. */
typedef unsigned __int128 key_head;

/* A node's own line and the lines of its callees are separate steps, with the keys `a` and `a;`, because a
 * sibling such as `a b` sorts between the two. */
struct walk_step {
    uint32_t node, depth;
    uint32_t chains;
    bool is_subtree;
    key_head head; /* only for sorting */
};

static struct slice name_of(const struct stack_walk *walk, const struct walk_step *step)
{
    return name_table_get(walk->names, walk->tree->nodes.items[step->node].frame);
}

static key_head head_of(struct slice name, bool is_subtree)
{
    uint64_t words[2] = { 0 };

    if (name.len >= sizeof(words)) {
        memcpy(words, name.data, sizeof(words));
    } else {
        memcpy(words, name.data, name.len);
        ((char *)words)[name.len] = is_subtree ? ';' : 0;
    }
    return (key_head)be64toh(words[0]) << 64 | be64toh(words[1]);
}

/* The byte at `index` of a step's sort key, or -1 past its end. */
static int key_byte(struct slice name, bool is_subtree, size_t index)
{
    if (index < name.len)
        return (unsigned char)name.data[index];
    return is_subtree ? ';' : -1;
}

/* A picture keeps frames of one name apart by this. */
static uint16_t kind_of(const struct stack_walk *walk, const struct walk_step *step)
{
    return frame_get(walk->names, walk->tree->nodes.items[step->node].frame).kind;
}

static __attribute__((noinline)) bool has_later_name(const struct stack_walk *walk, const struct walk_step *a,
                                                     const struct walk_step *b)
{
    struct slice ours = name_of(walk, a), theirs = name_of(walk, b);
    size_t shared = MIN_OF(ours.len, theirs.len);
    int order = ours.data == theirs.data ? 0 : memcmp(ours.data, theirs.data, shared);

    if (!order)
        order = key_byte(ours, a->is_subtree, shared) - key_byte(theirs, b->is_subtree, shared);
    return order ? order > 0 : kind_of(walk, a) > kind_of(walk, b);
}

static inline bool is_later(const struct stack_walk *walk, const struct walk_step *a,
                            const struct walk_step *b)
{
    return UNLIKELY(a->head == b->head) ? has_later_name(walk, a, b) : a->head > b->head;
}

/* A merge sort that puts the latest step first. `spare` has room for half of them. qsort() takes three times
 * as long, as it calls a function for each comparison and branches on the result. */
static void sort_steps(const struct stack_walk *walk, struct walk_step *steps, size_t count,
                       struct walk_step *spare)
{
    if (count <= INSERTION_SORT_MAX) {
        for (size_t i = 1, place; i < count; i++) {
            struct walk_step step = steps[i];

            for (place = i; place && is_later(walk, &step, &steps[place - 1]); place--)
                steps[place] = steps[place - 1];
            steps[place] = step;
        }
        return;
    }

    size_t half = count / 2;
    sort_steps(walk, steps, half, spare);
    sort_steps(walk, steps + half, count - half, spare);
    memcpy(spare, steps, half * sizeof(*steps));

    const struct walk_step *left = spare, *right = steps + half;
    for (struct walk_step *out = steps; left < spare + half; out++) {
        bool takes_right = right < steps + count && is_later(walk, right, left);

        *out = *(takes_right ? right : left);
        right += takes_right;
        left += !takes_right;
    }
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

    vector_reserve(&walk->pending, walk->pending.len + count / 2);

    struct walk_step *steps = &walk->pending.items[start];
    for (size_t i = 0; i < count; i++)
        steps[i].head = head_of(name_of(walk, &steps[i]), steps[i].is_subtree);
    sort_steps(walk, steps, count, steps + count);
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

/* Goes down from the path's last node for as long as there is one way only and no stack ends. Returns where
 * that stops. */
static uint32_t follow_chain(struct stack_walk *walk, uint32_t node)
{
    const struct stack_node *nodes = walk->tree->nodes.items;

    while (chain_goes_on(walk->tree, node) && !nodes[node + 1].tally &&
           !branch_index_get(&walk->index, node).len) {
        node++;
        vector_reserve(&walk->path, walk->frames.len + 1);
        walk->path.items[walk->frames.len] = node;
        vector_push(&walk->frames, nodes[node].frame);
    }
    return node;
}

/* Sorted siblings lie all over the tree. First the node is fetched, and some steps later its tally. It must
 * be inlined, as gcc drops the call of a function that only prefetches. */
static ALWAYS_INLINE void prefetch_pending(const struct stack_walk *walk)
{
    const size_t distance = 3;

    if (walk->pending.len < 2 * distance)
        return;

    const struct walk_step *end = &walk->pending.items[walk->pending.len];
    __builtin_prefetch(&walk->tree->nodes.items[(end - 2 * distance)->node]);
    __builtin_prefetch(stack_tree_tally(walk->tree, (end - distance)->node));
}

bool stack_walk_next(struct stack_walk *walk)
{
    /* A part can end in a subtree that has no stacks, so its frames need not be those of its last stack. */
    if (!walk->has_ended)
        walk->kept = walk->frames.len;
    walk->has_ended = false;
    while (walk->pending.len) {
        struct walk_step step = walk->pending.items[--walk->pending.len];

        prefetch_pending(walk);
        move_to(walk, step.node, step.depth);
        if (!step.is_subtree) {
            walk->node = step.node;
            return true;
        }
        uint32_t fork = follow_chain(walk, step.node);
        push_children(walk, (struct branch){ fork, step.chains }, (uint32_t)walk->frames.len);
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
