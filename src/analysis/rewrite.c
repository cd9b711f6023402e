#include "analysis/rewrite.h"

#define NO_NAME UINT32_MAX

/* What has become of the stack that ends at a node of the old tree. */
struct rewritten {
    uint32_t node; /* in the new tree; STACK_NONE if it is excluded */
    uint32_t name; /* of its last frame, for recursion */
    uint32_t event_node : 31, is_included : 1;
};

/* A stack whose frames are all hidden still has its weight. */
static uint32_t leaf_of(struct stack_tree *tree, struct rewritten stack, uint32_t unknown)
{
    return stack.node == stack.event_node ? stack_tree_child(tree, stack.node, unknown) : stack.node;
}

static struct rewritten extend(struct stack_tree *tree, struct rewritten caller, const struct renamed *frame,
                               bool folds_recursion, uint32_t unknown)
{
    if (caller.node == STACK_NONE || frame->is_excluded)
        return (struct rewritten){ .node = STACK_NONE };
    caller.is_included |= frame->is_included;
    if (frame->is_labels)
        caller.node = leaf_of(tree, caller, unknown);
    if (frame->cuts_callers) {
        caller.node = caller.event_node;
        caller.name = NO_NAME;
    }
    if (frame->is_hidden)
        return caller;
    /* Of a function that calls itself the innermost frame stays, as that has the line where the time went. */
    if (folds_recursion && caller.name == frame->name)
        caller.node = tree->nodes.items[caller.node].parent;
    caller.node = stack_tree_child(tree, caller.node, frame->frame);
    caller.name = frame->name;
    return caller;
}

struct error *rewrite_stacks(struct profile *profile, const struct rewrite_options *options, uint32_t *places)
{
    const struct stack_tree *old = &profile->tree;
    CLEANUP(memory_release) struct rewritten *stacks = memory_zeroed(old->nodes.len, sizeof(*stacks));
    CLEANUP(renamer_deinit) struct renamer renamer;
    uint32_t unknown = name_table_intern(profile->names, SLICE("[unknown]"));
    struct stack_tree tree;

    renamer_init(&renamer, options, profile->names);
    stack_tree_init(&tree);
    /* The events come first, so that their nodes have small numbers. */
    for (uint32_t i = 1; i < old->nodes.len; i++) {
        if (old->nodes.items[i].parent != STACK_ROOT)
            continue;

        uint32_t event_node = stack_tree_child(&tree, STACK_ROOT, old->nodes.items[i].frame);
        stacks[i] = (struct rewritten){ event_node, NO_NAME, event_node, !options->includes.len };
    }
    for (uint32_t i = 1; i < old->nodes.len; i++) {
        struct stack_node node = old->nodes.items[i];

        if (node.parent == STACK_ROOT)
            continue;
        stacks[i] = extend(&tree, stacks[node.parent], renamer_get(&renamer, node.frame),
                           options->folds_recursion, unknown);
        places[i] = STACK_NONE;
        if (node.tally && stacks[i].is_included) {
            places[i] = leaf_of(&tree, stacks[i], unknown);
            stack_tree_add(&tree, places[i], *stack_tree_tally(old, i));
        }
    }
    profile_replace_tree(profile, tree, places);
    return renamer_check(&renamer);
}

struct error *rewrite_profile(struct profile *profile, const struct rewrite_options *options)
{
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(profile->tree.nodes.len, sizeof(*places));

    return rewrite_stacks(profile, options, places);
}
