#include "analysis/flame/flame.h"

#include "analysis/flame/tree.h"
#include "base/search.h"
#include "profile/frame.h"

/* No picture has room for more. */
#define HIDDEN_STACKS_MAX 2000000

struct layout {
    struct flame *flame;
    const struct flame_options *options;
    struct flame_tree tree;
    VECTOR(struct placed) pending;
    bool keeps_hidden;
};

struct placed {
    struct flame_frame frame;
    uint32_t first, end; /* its stacks; none for a rest */
    size_t first_callee; /* the index that follows its own in the sieve */
};

static double width_of(const struct layout *layout, uint64_t weight, uint64_t before)
{
    return (double)weight + (double)before * layout->flame->before_scale;
}

static struct placed place(const struct layout *layout, struct flame_span span, size_t first_callee,
                           double start)
{
    return (struct placed){ { span.name, span.depth, start, width_of(layout, span.weight, span.before),
                              span.weight, span.before },
                            span.first,
                            span.end,
                            first_callee };
}

static void hide(struct layout *layout, struct flame_frame *rest, const struct flame_stack *stack,
                 double start)
{
    struct flame *flame = layout->flame;
    uint64_t before = flame_tree_before(&layout->tree, stack);

    if (!rest->weight && !rest->before) {
        rest->start = start;
        rest->first_hidden = (uint32_t)flame->hidden.len;
    }
    rest->weight += stack->weight;
    rest->before += before;
    layout->keeps_hidden &= flame->hidden.len < HIDDEN_STACKS_MAX;
    if (layout->keeps_hidden) {
        mapped_vector_push(&flame->hidden, (struct hidden_stack){ stack->node, stack->weight, before });
        rest->hidden_count++;
    }
}

/* Empties it. */
static void push_rest(struct layout *layout, struct flame_frame *rest)
{
    rest->width = width_of(layout, rest->weight, rest->before);
    if (rest->width > 0)
        vector_push(&layout->pending, (struct placed){ *rest });
    *rest = (struct flame_frame){ .depth = rest->depth, .is_rest = true };
}

/* Adds the callees to `pending` in the order of the row, and sums up what ends in the frame itself. A chart
 * may have a rest between any two callees. */
static void push_callees(struct layout *layout, struct placed *parent)
{
    const struct flame_span *spans = layout->tree.sieve.spans.items;
    size_t next = parent->first_callee, count = layout->tree.sieve.spans.len;
    struct flame_frame rest = { .depth = parent->frame.depth + 1, .is_rest = true };
    double start = parent->frame.start;

    for (uint32_t at = parent->first; at < parent->end;) {
        const struct flame_stack *stack = &layout->tree.stacks.items[at];

        if (next < count && spans[next].first == at) {
            if (layout->options->is_chart)
                push_rest(layout, &rest);
            vector_push(&layout->pending, place(layout, spans[next], next + 1, start));
            start += vector_last(&layout->pending)->frame.width;
            at = spans[next].end;
            next += search_count(i, count - next, spans[next + i].first < at);
            continue;
        }
        if (stack->depth == parent->frame.depth) {
            parent->frame.own += stack->weight;
            parent->frame.own_before += flame_tree_before(&layout->tree, stack);
        } else {
            hide(layout, &rest, stack, start);
        }
        start += (double)stack->weight;
        at++;
    }
    push_rest(layout, &rest);
}

static int compare_names(const void *left, const void *right, void *names)
{
    const struct flame_frame *a = &((const struct placed *)left)->frame,
                             *b = &((const struct placed *)right)->frame;
    int order = ORDER_OF(a->is_rest, b->is_rest);

    if (!order)
        order = slice_compare(name_table_get(names, a->name), name_table_get(names, b->name));
    return order ? order : ORDER_OF(frame_get(names, a->name).kind, frame_get(names, b->name).kind);
}

static void sort_by_name(struct layout *layout, struct placed *callees, size_t count, double start)
{
    qsort_r(callees, count, sizeof(*callees), compare_names, (void *)layout->flame->names);
    for (size_t i = 0; i < count; i++) {
        callees[i].frame.start = start;
        start += callees[i].frame.width;
    }
}

static void reverse(struct placed *items, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        struct placed item = items[i];

        items[i] = items[count - 1 - i];
        items[count - 1 - i] = item;
    }
}

static void list_frames(struct layout *layout)
{
    vector_push(&layout->pending, place(layout, layout->tree.all, 0, 0));
    while (layout->pending.len) {
        struct placed placed = layout->pending.items[--layout->pending.len];
        struct flame_frame *frame = &placed.frame;
        size_t first = layout->pending.len;

        push_callees(layout, &placed);
        /* Weight is a function's own where it is the leaf, whichever way the stack is drawn. */
        if (layout->options->is_reversed) {
            frame->own = frame->depth == 1 && !frame->is_rest ? frame->weight : 0;
            frame->own_before = frame->depth == 1 && !frame->is_rest ? frame->before : 0;
        }
        mapped_vector_push(&layout->flame->frames, *frame);
        if (!layout->options->is_chart && layout->pending.len > first)
            sort_by_name(layout, layout->pending.items + first, layout->pending.len - first, frame->start);
        /* The leftmost is to be taken first. */
        reverse(layout->pending.items + first, layout->pending.len - first);
    }
}

void flame_init(struct flame *flame, const struct profile *profile, const struct flame_options *options)
{
    struct layout layout = { flame, options, .keeps_hidden = !options->is_least_exact };
    const struct flame_sieve *sieve = &layout.tree.sieve;

    flame_tree_init(&layout.tree, profile, options);
    *flame = (struct flame){ profile->names, sieve->before_scale, sieve->weight_step,
                             .least_width = sieve->least_drawn,
                             .least_rank = flame_sieve_least_drawn_rank(sieve) };
    list_frames(&layout);
    if (!layout.keeps_hidden)
        mapped_vector_deinit(&flame->hidden);
    vector_deinit(&layout.pending);
    flame_tree_deinit(&layout.tree);
}

void flame_deinit(struct flame *flame)
{
    mapped_vector_deinit(&flame->frames);
    mapped_vector_deinit(&flame->hidden);
    mapped_vector_deinit(&flame->index.steps);
    mapped_vector_deinit(&flame->index.names);
}
