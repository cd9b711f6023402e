#include "analysis/rewrite.h"

/* What has become of the stack that ends at a node of the old tree. */
struct outcome {
    uint32_t node;       /* in the new tree; STACK_NONE if it is excluded */
    uint32_t event_node; /* likewise */
    bool is_included;
};

static struct outcome extend(struct stack_tree *tree, struct outcome caller, const struct renamed *frame,
                             bool folds_recursion)
{
    if (caller.node == STACK_NONE || frame->is_excluded)
        return (struct outcome){ .node = STACK_NONE };
    caller.is_included |= frame->is_included;
    if (frame->cuts_callers)
        caller.node = caller.event_node;

    bool is_recursion =
        caller.node != caller.event_node && tree->nodes.items[caller.node].frame == frame->name;
    if (!frame->is_hidden && !(folds_recursion && is_recursion))
        caller.node = stack_tree_child(tree, caller.node, frame->name);
    return caller;
}

struct error *rewrite_profile(struct profile *profile, const struct rewrite_options *options)
{
    const struct stack_tree *old = &profile->tree;
    CLEANUP(memory_release) struct outcome *outcomes = memory_zeroed(old->nodes.len, sizeof(*outcomes));
    CLEANUP(renamer_deinit) struct renamer renamer;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(old->nodes.len, sizeof(*places));
    uint32_t unknown = name_table_intern(profile->names, SLICE("[unknown]"));
    struct stack_tree tree;

    renamer_init(&renamer, options, profile->names);
    stack_tree_init(&tree);
    for (uint32_t i = 1; i < old->nodes.len; i++) {
        struct stack_node node = old->nodes.items[i];

        if (node.parent == STACK_ROOT) {
            uint32_t event_node = stack_tree_child(&tree, STACK_ROOT, node.frame);

            outcomes[i] = (struct outcome){ event_node, event_node, .is_included = !options->includes.len };
            continue;
        }

        bool is_root = old->nodes.items[node.parent].parent == STACK_ROOT;
        struct outcome outcome = outcomes[i] =
            extend(&tree, outcomes[node.parent], renamer_get(&renamer, node.frame, is_root),
                   options->folds_recursion);
        places[i] = STACK_NONE;
        if (!node.tally || !outcome.is_included)
            continue;
        if (outcome.node == outcome.event_node)
            outcome.node = stack_tree_child(&tree, outcome.node, unknown);
        stack_tree_add(&tree, outcome.node, *stack_tree_tally(old, i));
        places[i] = outcome.node;
    }
    profile_replace_tree(profile, tree, places);
    return renamer_check(&renamer);
}
