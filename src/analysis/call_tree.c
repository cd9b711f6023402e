#include "analysis/call_tree.h"

bool call_tree_frame_matches(const struct name_table *names, const struct frame *frame,
                             const regex_vector *patterns)
{
    CLEANUP(buffer_deinit) struct buffer scratch = { 0 };
    struct slice whole = name_table_get(names, frame->name);
    struct slice bare = frame_name_without_source(names, frame, &scratch), unmarked = bare;

    frame_take_mark(&unmarked);
    return regex_vector_matches(patterns, whole) ||
           (bare.len < whole.len && regex_vector_matches(patterns, bare)) ||
           (unmarked.len < bare.len && regex_vector_matches(patterns, unmarked));
}

/* Unknown code goes by its module, as in folded text, or that of all modules would be one function. */
static uint32_t function_of(struct name_table *names, const struct frame *frame)
{
    CLEANUP(buffer_deinit) struct buffer scratch = { 0 };

    if (!frame->function)
        return frame->name;
    if (!slice_is(name_table_get(names, frame->function), "[unknown]"))
        return frame->function;

    struct slice name = frame_name_without_source(names, frame, &scratch);
    frame_take_mark(&name);
    return name_table_intern(names, name);
}

enum frame_role {
    ROLE_UNKNOWN,
    ROLE_NO_CODE,
    ROLE_CALL,
    ROLE_LATER_PART, /* of an inline chain */
};

static enum frame_role describe_frame(struct call_tree *calls, struct name_table *names, uint32_t id)
{
    struct frame frame = frame_get(names, id);

    if (name_table_type(names, id) == ID_LABELS || frame.kind == FRAME_ROOT)
        return ROLE_NO_CODE;
    calls->functions[id] = function_of(names, &frame);
    return frame.flags & FRAME_CONTINUES_FUNCTION ? ROLE_LATER_PART : ROLE_CALL;
}

static void copy_calls(struct call_tree *calls, const struct profile *profile)
{
    const struct stack_tree *from = &profile->tree;
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(from->nodes.len, sizeof(*places));
    CLEANUP(memory_release) uint8_t *roles = memory_zeroed(name_table_count(profile->names), 1);

    for (uint32_t i = profile->top + 1; i < from->nodes.len; i++) {
        struct stack_node node = from->nodes.items[i];
        uint32_t caller = places[node.parent];

        if (!roles[node.frame])
            roles[node.frame] = (uint8_t)describe_frame(calls, profile->names, node.frame);
        /* The last part of a chain has the source line, so it takes the place of the one before. */
        if (roles[node.frame] == ROLE_LATER_PART &&
            call_tree_function(calls, caller) == calls->functions[node.frame])
            caller = calls->tree.nodes.items[caller].parent;
        places[i] =
            roles[node.frame] == ROLE_NO_CODE ? caller : stack_tree_child(&calls->tree, caller, node.frame);
        if (node.tally)
            stack_tree_add(&calls->tree, places[i], *stack_tree_tally(from, i));
    }
}

static void add_up_and_link(struct call_tree *calls)
{
    size_t len = calls->tree.nodes.len;

    calls->totals = memory_zeroed(len, sizeof(*calls->totals));
    calls->first_child = memory_zeroed(len, sizeof(uint32_t));
    calls->next_sibling = memory_zeroed(len, sizeof(uint32_t));
    for (uint32_t node = (uint32_t)len; --node > STACK_ROOT;) {
        const struct tally *own = stack_tree_tally(&calls->tree, node);
        uint32_t parent = calls->tree.nodes.items[node].parent;

        if (own)
            tally_add(&calls->totals[node], *own);
        tally_add(&calls->totals[parent], calls->totals[node]);
        calls->next_sibling[node] = calls->first_child[parent];
        calls->first_child[parent] = node;
    }
}

static void match_functions(struct call_tree *calls, const struct name_table *names,
                            const regex_vector *patterns)
{
    CLEANUP(memory_release) bool *is_tried = memory_zeroed(name_table_count(names), sizeof(bool));

    calls->is_matched = memory_zeroed(name_table_count(names), sizeof(bool));
    for (uint32_t node = STACK_ROOT + 1; node < calls->tree.nodes.len; node++) {
        uint32_t id = calls->tree.nodes.items[node].frame, function = calls->functions[id];

        if (is_tried[id] || calls->is_matched[function] || !call_tree_has_stacks(calls, node))
            continue;
        is_tried[id] = true;

        struct frame frame = frame_get(names, id);
        calls->is_matched[function] = regex_vector_matches(patterns, name_table_get(names, function)) ||
                                      call_tree_frame_matches(names, &frame, patterns);
    }
}

void call_tree_init(struct call_tree *calls, const struct profile *profile, const regex_vector *patterns)
{
    *calls =
        (struct call_tree){ .functions = memory_zeroed(name_table_count(profile->names), sizeof(uint32_t)) };
    stack_tree_init(&calls->tree);
    copy_calls(calls, profile);
    add_up_and_link(calls);
    match_functions(calls, profile->names, patterns);
}

void call_tree_deinit(struct call_tree *calls)
{
    stack_tree_deinit(&calls->tree);
    free(calls->totals);
    free(calls->functions);
    free(calls->is_matched);
    free(calls->first_child);
    free(calls->next_sibling);
}

struct tally *call_tree_sum_by_key(const struct call_tree *calls, const uint32_t *keys, size_t key_count)
{
    struct tally *sums = memory_zeroed(key_count + 1, sizeof(*sums));
    /* How often each key lies on the way from the root to the current node. */
    CLEANUP(memory_release) uint32_t *open = memory_zeroed(key_count + 1, sizeof(*open));

    for (uint32_t node = calls->first_child[STACK_ROOT]; node != STACK_ROOT;) {
        if (!open[keys[node]]++ && keys[node])
            tally_add(&sums[keys[node]], calls->totals[node]);
        if (calls->first_child[node]) {
            node = calls->first_child[node];
            continue;
        }
        for (; node != STACK_ROOT; node = calls->tree.nodes.items[node].parent) {
            open[keys[node]]--;
            if (calls->next_sibling[node])
                break;
        }
        node = calls->next_sibling[node];
    }
    return sums;
}
