#include "analysis/focus.h"

struct focuser {
    struct focus *focus;
    const struct focus_options *options;
    struct call_tree calls;
    uint32_t *indexes; /* by a function's name: its place in the result, plus 1 */
    uint32_t *keys;    /* by node, for call_tree_sum_by_key() */
};

struct needs focus_needs(const struct focus_options *options)
{
    return (struct needs){ CALL_TREE_FIELDS |
                           (options->lists_lines ? FRAME_FIELD_SOURCE | FRAME_FIELD_MODULE : 0) };
}

static struct focused_function *function_named(const struct focuser *self, uint32_t name)
{
    return self->indexes[name] ? &self->focus->functions.items[self->indexes[name] - 1] : NULL;
}

static void add_own(const struct call_tree *calls, uint32_t node, struct tally *sum)
{
    const struct tally *own = stack_tree_tally(&calls->tree, node);

    if (own)
        tally_add(sum, *own);
}

static void sum_functions(struct focuser *self)
{
    const struct call_tree *calls = &self->calls;
    struct focus *focus = self->focus;

    for (uint32_t node = STACK_ROOT + 1; node < calls->tree.nodes.len; node++) {
        uint32_t name = call_tree_function(calls, node);

        if (!calls->is_matched[name] || !call_tree_has_stacks(calls, node))
            continue;
        if (!self->indexes[name]) {
            uint32_t module = frame_get(focus->names, calls->tree.nodes.items[node].frame).module;

            vector_push(&focus->functions, (struct focused_function){ name, module });
            self->indexes[name] = (uint32_t)focus->functions.len;
        }
        self->keys[node] = self->indexes[name];
        add_own(calls, node, &focus->functions.items[self->keys[node] - 1].own);
    }

    CLEANUP(memory_release)
    struct tally *sums = call_tree_sum_by_key(calls, self->keys, focus->functions.len);
    for (size_t i = 0; i < focus->functions.len; i++)
        focus->functions.items[i].total = sums[i + 1];
}

struct call {
    uint32_t caller, callee;
};

static void sum_calls(struct focuser *self)
{
    const struct call_tree *calls = &self->calls;
    CLEANUP(id_map_deinit) struct id_map known = { 0 };
    VECTOR(struct call) listed = { 0 };

    for (uint32_t node = STACK_ROOT + 1; node < calls->tree.nodes.len; node++) {
        struct call call = { call_tree_function(calls, calls->tree.nodes.items[node].parent),
                             call_tree_function(calls, node) };

        self->keys[node] = 0;
        self->focus->has_calls |= call.caller && call_tree_has_stacks(calls, node);
        if (!call.caller || !call_tree_has_stacks(calls, node) ||
            (!self->indexes[call.caller] && !self->indexes[call.callee]))
            continue;
        self->keys[node] =
            id_map_intern(&known, (uint64_t)call.caller << 32 | call.callee, (uint32_t)listed.len + 1);
        if (self->keys[node] > listed.len)
            vector_push(&listed, call);
    }

    CLEANUP(memory_release) struct tally *sums = call_tree_sum_by_key(calls, self->keys, listed.len);
    for (size_t i = 0; i < listed.len; i++) {
        struct call call = listed.items[i];
        struct focused_function *caller = function_named(self, call.caller);
        struct focused_function *callee = function_named(self, call.callee);

        if (caller)
            vector_push(&caller->callees, (struct neighbour){ call.callee, sums[i + 1] });
        if (callee)
            vector_push(&callee->callers, (struct neighbour){ call.caller, sums[i + 1] });
    }
    vector_deinit(&listed);
}

struct listed_line {
    uint32_t function; /* its index */
    struct sampled_line line;
};

struct line_list {
    struct id_map places, indexes; /* file and number to an id; function and that id to an index, plus 1 */
    VECTOR(struct listed_line) lines;
};

static uint32_t find_line(struct line_list *list, uint32_t function, struct frame frame)
{
    struct sampled_line line = { frame.line ? frame.file : NAME_NONE, frame.line };
    uint32_t place =
        id_map_intern(&list->places, (uint64_t)line.file << 32 | line.number, (uint32_t)list->places.len + 1);
    uint32_t index =
        id_map_intern(&list->indexes, (uint64_t)function << 32 | place, (uint32_t)list->lines.len + 1);

    if (index > list->lines.len)
        vector_push(&list->lines, (struct listed_line){ function, line });
    return index;
}

static void sum_lines(struct focuser *self)
{
    const struct call_tree *calls = &self->calls;
    const struct name_table *names = self->focus->names;
    CLEANUP(memory_release) uint32_t *by_frame = memory_zeroed(name_table_count(names), sizeof(*by_frame));
    struct line_list list = { 0 };

    for (uint32_t node = STACK_ROOT + 1; node < calls->tree.nodes.len; node++) {
        uint32_t frame = calls->tree.nodes.items[node].frame;

        if (!self->keys[node])
            continue;
        if (!by_frame[frame])
            by_frame[frame] = find_line(&list, self->keys[node] - 1, frame_get(names, frame));
        self->keys[node] = by_frame[frame];
        add_own(calls, node, &list.lines.items[by_frame[frame] - 1].line.own);
    }

    CLEANUP(memory_release) struct tally *sums = call_tree_sum_by_key(calls, self->keys, list.lines.len);
    for (size_t i = 0; i < list.lines.len; i++) {
        struct listed_line *listed = &list.lines.items[i];

        listed->line.total = sums[i + 1];
        vector_push(&self->focus->functions.items[listed->function].lines, listed->line);
    }
    id_map_deinit(&list.places);
    id_map_deinit(&list.indexes);
    vector_deinit(&list.lines);
}

static int compare_names(const struct name_table *names, uint32_t a, uint32_t b)
{
    return slice_compare(name_table_get(names, a), name_table_get(names, b));
}

static int compare_neighbours(const void *left, const void *right, void *names)
{
    const struct neighbour *a = left, *b = right;
    int order = ORDER_OF(b->total.weight, a->total.weight);

    return order ? order : compare_names(names, a->function, b->function);
}

static int compare_functions(const void *left, const void *right, void *names)
{
    const struct focused_function *a = left, *b = right;

    return compare_neighbours(&(struct neighbour){ a->name, a->total },
                              &(struct neighbour){ b->name, b->total }, names);
}

static int compare_lines(const void *left, const void *right, void *names)
{
    const struct sampled_line *a = left, *b = right;

    return a->file != b->file ? compare_names(names, a->file, b->file) : ORDER_OF(a->number, b->number);
}

/* Whether the last item of a sorted list, which has `len` items, must go. */
static bool is_past_limits(const struct focuser *self, size_t len, struct tally last)
{
    return (self->options->limit && len > self->options->limit) ||
           percent_of(last.weight, self->focus->total.weight) < self->options->percent_limit;
}

static void sort_neighbours(const struct focuser *self, neighbour_vector *list)
{
    if (list->len)
        qsort_r(list->items, list->len, sizeof(*list->items), compare_neighbours, self->focus->names);
    while (list->len && is_past_limits(self, list->len, vector_last(list)->total))
        list->len--;
}

static void drop_last_function(struct focus *focus)
{
    struct focused_function *function = &focus->functions.items[--focus->functions.len];

    vector_deinit(&function->callers);
    vector_deinit(&function->callees);
    vector_deinit(&function->lines);
}

static void sort_and_limit(const struct focuser *self)
{
    struct focus *focus = self->focus;

    if (focus->functions.len)
        qsort_r(focus->functions.items, focus->functions.len, sizeof(struct focused_function),
                compare_functions, focus->names);
    while (focus->functions.len &&
           is_past_limits(self, focus->functions.len, vector_last(&focus->functions)->total))
        drop_last_function(focus);
    vector_for_each (function, &focus->functions) {
        sort_neighbours(self, &function->callers);
        sort_neighbours(self, &function->callees);
        if (function->lines.len)
            qsort_r(function->lines.items, function->lines.len, sizeof(struct sampled_line), compare_lines,
                    focus->names);
    }
}

void focus_init(struct focus *focus, const struct profile *profile, const struct focus_options *options)
{
    struct focuser self = { focus, options };

    *focus = (struct focus){ profile->names, profile_first_event(profile), profile_total(profile) };
    call_tree_init(&self.calls, profile, options->patterns);
    self.indexes = memory_zeroed(name_table_count(profile->names), sizeof(uint32_t));
    self.keys = memory_zeroed(self.calls.tree.nodes.len, sizeof(uint32_t));
    sum_functions(&self);
    (options->lists_lines ? sum_lines : sum_calls)(&self);
    focus->matched = focus->functions.len;
    sort_and_limit(&self);
    free(self.indexes);
    free(self.keys);
    call_tree_deinit(&self.calls);
}

void focus_deinit(struct focus *focus)
{
    while (focus->functions.len)
        drop_last_function(focus);
    vector_deinit(&focus->functions);
}
