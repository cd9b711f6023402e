#include "analysis/flame/focus.h"

#include "analysis/call_tree.h"
#include "analysis/flame/index.h"
#include "analysis/flame/tree.h"

/* The stacks on one side of the matching frames, which are their roots. */
struct side {
    struct profile profile;
    VECTOR(uint64_t) befores; /* by node */
};

struct weights {
    struct tally after;
    uint64_t before;
};

static void side_add(struct side *side, uint32_t node, struct weights weights)
{
    while (side->befores.len < side->profile.tree.nodes.len)
        vector_push(&side->befores, 0);
    stack_tree_add(&side->profile.tree, node, weights.after);
    side->befores.items[node] += weights.before;
}

enum verdict {
    VERDICT_UNKNOWN,
    VERDICT_OTHER,
    VERDICT_MATCH,
};

static enum verdict judge(const struct name_table *names, uint32_t id, const regex_vector *patterns)
{
    struct frame frame = frame_get(names, id);

    return frame.kind != FRAME_ROOT && call_tree_frame_matches(names, &frame, patterns) ? VERDICT_MATCH
                                                                                        : VERDICT_OTHER;
}

/* The node of `callers` for the way from `node` back to the top. */
static uint32_t add_way_back(struct stack_tree *callers, const struct profile *profile, uint32_t node)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    uint32_t place = STACK_ROOT;

    for (; node != profile->top; node = nodes[node].parent)
        place = stack_tree_child(callers, place, nodes[node].frame);
    return place;
}

static void split(const struct profile *profile, const struct comparison *comparison,
                  const regex_vector *patterns, struct side *callees, struct side *callers)
{
    const struct stack_tree *tree = &profile->tree;
    CLEANUP(memory_release) uint8_t *verdicts = memory_zeroed(name_table_count(profile->names), 1);
    /* By node: where it lies on each side, or STACK_ROOT above any match. */
    CLEANUP(memory_release) uint32_t *as_callee = memory_zeroed(tree->nodes.len, sizeof(uint32_t));
    CLEANUP(memory_release) uint32_t *way_back = memory_zeroed(tree->nodes.len, sizeof(uint32_t));

    for (uint32_t i = profile->top + 1; i < tree->nodes.len; i++) {
        struct stack_node node = tree->nodes.items[i];

        if (!verdicts[node.frame])
            verdicts[node.frame] = (uint8_t)judge(profile->names, node.frame, patterns);
        if (!as_callee[node.parent] && verdicts[node.frame] != VERDICT_MATCH)
            continue;
        as_callee[i] = stack_tree_child(&callees->profile.tree, as_callee[node.parent], node.frame);
        way_back[i] =
            as_callee[node.parent] ? way_back[node.parent] : add_way_back(&callers->profile.tree, profile, i);
        if (!node.tally)
            continue;

        struct weights weights = { *stack_tree_tally(tree, i), comparison ? comparison->befores[i] : 0 };
        side_add(callees, as_callee[i], weights);
        side_add(callers, way_back[i], weights);
    }
}

/* Uses up the side. A search does not find the first `unsearched` frames of its stacks. */
static void lay_out(struct flame *flame, struct side *side, struct flame_options options, size_t unsearched)
{
    side_add(side, STACK_ROOT, (struct weights){ 0 });

    struct comparison comparison = { &side->profile, side->befores.items };
    options.comparison = options.comparison ? &comparison : NULL;
    options.budget = (struct flame_cost){ options.budget.drawn / 2, options.budget.listed / 2 };
    flame_init(flame, &side->profile, &options);
    flame_index_hidden(flame, &side->profile, unsearched);
    profile_deinit(&side->profile);
    vector_deinit(&side->befores);
}

/* The stacks of a rest come along, if they are known. Their numbers start at `first_stack`. */
static void append_frame(struct flame *flame, const struct flame *from, struct flame_frame frame,
                         size_t first_stack)
{
    frame.hidden_count = from->hidden.len ? frame.hidden_count : 0;
    for (uint32_t i = 0; i < frame.hidden_count; i++) {
        mapped_vector_push(&flame->hidden, from->hidden.items[frame.first_hidden + i]);
        vector_last(&flame->hidden)->stack += (uint32_t)first_stack;
    }
    frame.first_hidden = (uint32_t)flame->hidden.len - frame.hidden_count;
    mapped_vector_push(&flame->frames, frame);
}

static void append_index(struct flame_index *index, const struct flame_index *more)
{
    uint32_t open = 0;

    vector_for_each (step, &index->steps)
        open += step->added - step->dropped;
    vector_for_each (step, &more->steps) {
        mapped_vector_push(&index->steps, (struct index_step){ step->dropped + open, step->added });
        open = 0;
    }
    vector_for_each (name, &more->names)
        mapped_vector_push(&index->names, *name);
}

/* Appends the callers of a matching frame, which lie after the index `first`. That is 0 if they are not
 * listed. */
static void append_callers(struct flame *flame, const struct flame *callers, size_t first,
                           const struct flame_frame *matching, size_t first_stack)
{
    if (!first)
        mapped_vector_push(&flame->frames, (struct flame_frame){ .depth = 2,
                                                                 matching->start,
                                                                 matching->width,
                                                                 matching->weight,
                                                                 matching->before,
                                                                 .is_rest = true,
                                                                 .is_caller = true });
    for (size_t i = first + 1; first && i < callers->frames.len && callers->frames.items[i].depth > 1; i++) {
        struct flame_frame frame = callers->frames.items[i];

        frame.start += matching->start - callers->frames.items[first].start;
        frame.is_caller = true;
        frame.own = frame.own_before = 0;
        append_frame(flame, callers, frame, first_stack);
    }
}

/* With one more for the outline of those that are not drawn. */
static uint32_t count_caller_rows(const struct flame *flame)
{
    uint32_t drawn = 0, listed = 0;

    vector_for_each (frame, &flame->frames) {
        if (!frame->is_caller)
            continue;
        listed = MAX_OF(listed, frame->depth - 1);
        drawn = flame_draws(flame, frame) ? MAX_OF(drawn, frame->depth - 1) : drawn;
    }
    return MIN_OF(drawn + 1, listed);
}

static void join(struct flame *flame, const struct flame *callees, const struct flame *callers)
{
    CLEANUP(id_map_deinit) struct id_map firsts = { 0 };
    const struct flame_frame *matching = callees->frames.items;

    *flame = (struct flame){ callees->names,
                             callees->before_scale,
                             flame_common_step(callees->weight_step, callers->weight_step),
                             .is_focused = true,
                             .least_width = callees->least_width,
                             .least_rank = MAX_OF(callees->least_rank, callers->least_rank) };
    append_index(&flame->index, &callees->index);
    append_index(&flame->index, &callers->index);
    for (uint32_t i = 1; i < callers->frames.len; i++) {
        if (callers->frames.items[i].depth == 1 && !callers->frames.items[i].is_rest)
            id_map_intern(&firsts, callers->frames.items[i].name, i);
    }
    vector_for_each (frame, &callees->frames) {
        bool is_last = frame == vector_last(&callees->frames) || frame[1].depth == 1;

        matching = frame->depth == 1 ? frame : matching;
        append_frame(flame, callees, *frame, 0);
        if (is_last && frame->depth)
            append_callers(flame, callers, matching->is_rest ? 0 : id_map_get(&firsts, matching->name),
                           matching, callees->index.steps.len);
    }
    flame->caller_rows = count_caller_rows(flame);
}

void flame_init_focused(struct flame *flame, const struct profile *profile,
                        const struct flame_options *options, const regex_vector *patterns)
{
    struct side callees = { 0 }, callers = { 0 };
    CLEANUP(flame_deinit) struct flame above;
    CLEANUP(flame_deinit) struct flame below;

    profile_init(&callees.profile, profile->names);
    profile_init(&callers.profile, profile->names);
    split(profile, options->comparison, patterns, &callees, &callers);
    lay_out(&above, &callees, *options, 0);
    lay_out(&below, &callers, *options, 1);
    join(flame, &above, &below);
}
