#include "analysis/flame.h"

#include "analysis/flame_tree.h"
#include "base/search.h"
#include "profile/frame.h"

struct layout {
    struct flame *flame;
    const struct flame_options *options;
    struct flame_tree tree;
    VECTOR(struct placed_span) pending;
};

struct placed_span {
    struct flame_span span;
    size_t first_callee; /* the index that follows its own in the sieve */
    double start;
};

static double width_of(const struct layout *layout, struct flame_span span)
{
    return flame_sieve_width(&layout->tree.sieve, span);
}

static int compare_names(const void *left, const void *right, void *names)
{
    uint32_t a = ((const struct placed_span *)left)->span.name,
             b = ((const struct placed_span *)right)->span.name;
    int order = slice_compare(name_table_get(names, a), name_table_get(names, b));

    return order ? order : ORDER_OF(frame_get(names, a).kind, frame_get(names, b).kind);
}

/* Adds the callees to `pending` in the order of the row, and sums up what ends in the frame itself. */
static void push_callees(struct layout *layout, struct placed_span parent, struct flame_frame *frame)
{
    const struct flame_span *spans = layout->tree.sieve.spans.items;
    size_t next = parent.first_callee, count = layout->tree.sieve.spans.len;
    double start = parent.start;

    for (uint32_t place = parent.span.first; place < parent.span.end;) {
        const struct flame_stack *stack = &layout->tree.stacks.items[place];

        if (next < count && spans[next].first == place) {
            vector_push(&layout->pending, (struct placed_span){ spans[next], next + 1, start });
            start += width_of(layout, spans[next]);
            place = spans[next].end;
            next += search_count(i, count - next, spans[next + i].first < place);
            continue;
        }
        frame->own += stack->depth && stack->depth == frame->depth ? stack->weight : 0;
        start += (double)stack->weight;
        place++;
    }
}

static void sort_by_name(struct layout *layout, struct placed_span *callees, size_t count, double start)
{
    qsort_r(callees, count, sizeof(*callees), compare_names, (void *)layout->flame->names);
    for (size_t i = 0; i < count; i++) {
        callees[i].start = start;
        start += width_of(layout, callees[i].span);
    }
}

static void reverse(struct placed_span *spans, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        struct placed_span span = spans[i];

        spans[i] = spans[count - 1 - i];
        spans[count - 1 - i] = span;
    }
}

static void list_frames(struct layout *layout)
{
    vector_push(&layout->pending, (struct placed_span){ layout->tree.all });
    while (layout->pending.len) {
        struct placed_span placed = layout->pending.items[--layout->pending.len];
        size_t first = layout->pending.len;
        struct flame_frame frame = {
            .name = placed.span.name,
            .depth = placed.span.depth,
            .start = placed.start,
            .width = width_of(layout, placed.span),
            .weight = placed.span.weight,
            .before = placed.span.before,
        };

        push_callees(layout, placed, &frame);
        vector_push(&layout->flame->frames, frame);
        if (!layout->options->is_chart)
            sort_by_name(layout, layout->pending.items + first, layout->pending.len - first, placed.start);
        /* The leftmost is to be taken first. */
        reverse(layout->pending.items + first, layout->pending.len - first);
    }
}

void flame_init(struct flame *flame, const struct profile *profile, const struct flame_options *options)
{
    struct layout layout = { flame, options };

    flame_tree_init(&layout.tree, profile, options);
    *flame = (struct flame){ profile->names, layout.tree.sieve.before_scale,
                             .least_drawn = layout.tree.sieve.least_drawn };
    list_frames(&layout);
    vector_deinit(&layout.pending);
    flame_tree_deinit(&layout.tree);
}

void flame_deinit(struct flame *flame)
{
    vector_deinit(&flame->frames);
}
