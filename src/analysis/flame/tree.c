#include "analysis/flame/tree.h"

static uint64_t own_weight(const struct flame_tree *tree, uint32_t node)
{
    const struct tally *tally = stack_tree_tally(&tree->profile->tree, node);

    return tally ? tally->weight : 0;
}

static bool has_width(const struct flame_tree *tree, uint32_t node)
{
    return tree->profile->tree.nodes.items[node].tally &&
           (own_weight(tree, node) || (tree->befores && tree->befores[node]));
}

/* Stacks with the same callers become neighbours. */
static void list_by_callers(struct flame_tree *tree)
{
    const struct stack_node *nodes = tree->profile->tree.nodes.items;
    uint32_t len = (uint32_t)tree->profile->tree.nodes.len, top = tree->profile->top;
    /* By node: at first the number of stacks that have it, and then the place of the next of them. */
    uint32_t *places = mapped_resize(NULL, 0, len * sizeof(*places));

    for (uint32_t node = len; --node > top;)
        places[nodes[node].parent] += places[node] += has_width(tree, node);
    mapped_vector_reserve(&tree->stacks, places[top]);
    tree->stacks.len = places[top];
    places[top] = 0;
    for (uint32_t node = top + 1; node < len; node++) {
        uint32_t count = places[node];

        places[node] = places[nodes[node].parent];
        places[nodes[node].parent] += count;
        if (has_width(tree, node))
            tree->stacks.items[places[node]++] =
                (struct flame_stack){ node, .weight = own_weight(tree, node) };
    }
    mapped_resize(places, len * sizeof(*places), 0);
}

/* Returns a number that divides the weight of each sample. */
static uint64_t list_in_time(struct flame_tree *tree)
{
    uint64_t step = 0;

    vector_for_each (timeline, &tree->profile->timelines) {
        for (size_t i = 0; i < timeline->len; i++) {
            struct timed_sample sample = timeline->samples[i];

            if (sample.node == STACK_NONE || !sample.weight)
                continue;
            step = step == 1 || step == sample.weight ? step : flame_common_step(step, sample.weight);
            if (tree->stacks.len && vector_last(&tree->stacks)->node == sample.node)
                vector_last(&tree->stacks)->weight += sample.weight;
            else
                mapped_vector_push(&tree->stacks,
                                   (struct flame_stack){ sample.node, .weight = sample.weight });
        }
    }
    if (tree->stacks.len >= UINT32_MAX)
        memory_exhausted();
    return step;
}

static void add_weights(const struct flame_tree *tree, struct flame_span *span,
                        const struct flame_stack *stack)
{
    span->weight += stack->weight;
    span->before += flame_tree_before(tree, stack);
}

/* Goes along the row with the frames of the current stack open. */
struct sweep {
    struct flame_span passed;
    VECTOR(struct open_frame) open; /* from the root */
    bool *is_open;                  /* by node */
    id_vector opening;              /* nodes, from the leaf */
};

struct open_frame {
    uint32_t node, first;
    uint64_t weight_passed, before_passed;
};

static void close_until(struct flame_tree *tree, struct sweep *sweep, uint32_t node)
{
    for (; sweep->open.len && vector_last(&sweep->open)->node != node; sweep->open.len--) {
        struct open_frame frame = *vector_last(&sweep->open);

        sweep->is_open[frame.node] = false;
        flame_sieve_offer(&tree->sieve, (struct flame_span){
                                            .name = tree->profile->tree.nodes.items[frame.node].frame,
                                            .depth = (uint32_t)sweep->open.len,
                                            .first = frame.first,
                                            .end = sweep->passed.end,
                                            .weight = sweep->passed.weight - frame.weight_passed,
                                            .before = sweep->passed.before - frame.before_passed,
                                        });
    }
}

static void merge_from_roots(struct flame_tree *tree)
{
    const struct profile *profile = tree->profile;
    struct sweep sweep = { .is_open = memory_zeroed(profile->tree.nodes.len, sizeof(bool)) };

    sweep.is_open[profile->top] = true;
    vector_for_each (stack, &tree->stacks) {
        uint32_t node = stack->node;

        for (; !sweep.is_open[node]; node = profile->tree.nodes.items[node].parent)
            vector_push(&sweep.opening, node);
        close_until(tree, &sweep, node);
        while (sweep.opening.len) {
            node = sweep.opening.items[--sweep.opening.len];
            sweep.is_open[node] = true;
            vector_push(&sweep.open, (struct open_frame){ node, sweep.passed.end, sweep.passed.weight,
                                                          sweep.passed.before });
        }
        stack->depth = (uint32_t)sweep.open.len;
        add_weights(tree, &sweep.passed, stack);
        sweep.passed.end++;
    }
    close_until(tree, &sweep, profile->top);
    free(sweep.is_open);
    vector_deinit(&sweep.open);
    vector_deinit(&sweep.opening);
}

/* Splits a span by the next caller of each of its stacks, and then the parts in turn. */
struct splitter {
    struct flame_tree *tree;
    struct cursor {
        struct flame_stack stack;
        uint32_t next; /* the node of the next caller */
        uint32_t key;  /* the current frame plus 1, or 0 past the root */
    } * cursors, *spare;
    uint32_t *places; /* by key, while sorting; otherwise 0 */
    id_vector keys;
    VECTOR(struct flame_span) pending;
};

static void advance(struct splitter *self, struct flame_span span)
{
    const struct profile *profile = self->tree->profile;

    for (struct cursor *cursor = &self->cursors[span.first]; cursor < &self->cursors[span.end]; cursor++) {
        const struct stack_node *node = &profile->tree.nodes.items[cursor->next];
        bool has_ended = cursor->next == profile->top;

        cursor->key = has_ended ? 0 : node->frame + 1;
        cursor->next = node->parent;
        cursor->stack.depth = has_ended ? span.depth : UINT32_MAX;
    }
}

/* A counting sort. */
static void bring_equal_keys_together(struct splitter *self, struct cursor *cursors, uint32_t len)
{
    uint32_t place = 0;

    self->keys.len = 0;
    for (uint32_t i = 0; i < len; i++) {
        if (!self->places[cursors[i].key]++)
            vector_push(&self->keys, cursors[i].key);
    }
    if (self->keys.len > 1) {
        vector_for_each (key, &self->keys)
            self->places[*key] = place += self->places[*key];
        for (uint32_t i = len; i-- > 0;)
            self->spare[--self->places[cursors[i].key]] = cursors[i];
        memcpy(cursors, self->spare, len * sizeof(*cursors));
    }
    vector_for_each (key, &self->keys)
        self->places[*key] = 0;
}

static void split(struct splitter *self, struct flame_span whole, bool keeps_order)
{
    advance(self, whole);
    if (!keeps_order)
        bring_equal_keys_together(self, &self->cursors[whole.first], whole.end - whole.first);
    for (uint32_t first = whole.first; first < whole.end;) {
        uint32_t key = self->cursors[first].key;
        struct flame_span part = { key - 1, whole.depth + 1, first, first };

        for (; part.end < whole.end && self->cursors[part.end].key == key; part.end++)
            add_weights(self->tree, &part, &self->cursors[part.end].stack);
        if (key && flame_sieve_offer(&self->tree->sieve, part))
            vector_push(&self->pending, part);
        first = part.end;
    }
}

static void merge_from_leaves(struct flame_tree *tree, bool keeps_order)
{
    size_t size = (tree->stacks.len + 1) * sizeof(struct cursor);
    struct splitter self = { tree, mapped_resize(NULL, 0, size), mapped_resize(NULL, 0, size),
                             memory_zeroed((size_t)name_table_count(tree->profile->names) + 1,
                                           sizeof(uint32_t)) };

    for (size_t i = 0; i < tree->stacks.len; i++)
        self.cursors[i] = (struct cursor){ tree->stacks.items[i], tree->stacks.items[i].node };
    vector_push(&self.pending, tree->all);
    while (self.pending.len)
        split(&self, self.pending.items[--self.pending.len], keeps_order);
    for (size_t i = 0; i < tree->stacks.len; i++)
        tree->stacks.items[i] = self.cursors[i].stack;
    mapped_resize(self.cursors, size, 0);
    mapped_resize(self.spare, size, 0);
    free(self.places);
    vector_deinit(&self.keys);
    vector_deinit(&self.pending);
}

static int compare_places(const void *left, const void *right)
{
    const struct flame_span *a = left, *b = right;

    return a->first != b->first ? ORDER_OF(a->first, b->first) : ORDER_OF(a->depth, b->depth);
}

void flame_tree_init(struct flame_tree *tree, const struct profile *profile,
                     const struct flame_options *options)
{
    uint64_t step = 0;

    *tree = (struct flame_tree){ profile, options->comparison ? options->comparison->befores : NULL };
    if (options->is_chart)
        step = list_in_time(tree);
    else
        list_by_callers(tree);
    tree->all.end = (uint32_t)tree->stacks.len;
    vector_for_each (stack, &tree->stacks) {
        add_weights(tree, &tree->all, stack);
        step = step == 1 ? 1
                         : flame_common_step(flame_common_step(step, stack->weight),
                                             flame_tree_before(tree, stack));
    }
    flame_sieve_init(&tree->sieve, profile->names, options, tree->all, step);
    if (options->is_reversed)
        merge_from_leaves(tree, options->is_chart);
    else
        merge_from_roots(tree);
    flame_sieve_shake(&tree->sieve);
    vector_sort(&tree->sieve.spans, compare_places);
}

void flame_tree_deinit(struct flame_tree *tree)
{
    mapped_vector_deinit(&tree->stacks);
    flame_sieve_deinit(&tree->sieve);
}
