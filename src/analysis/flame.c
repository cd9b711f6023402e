#include "analysis/flame.h"

#include <float.h>

#include "analysis/flame_tree.h"
#include "profile/frame.h"

/* A browser stays quick with a picture of this size. The costs are estimates, in its bytes. */
#define DRAWN_BUDGET (4 * MIB)
#define DRAWN_FRAME_COST 120
#define KEPT_BUDGET (3 * MIB)
#define KEPT_FRAME_COST 20

/* A grade of widths is a float's exponent and three more bits, so they are about a tenth apart. */
#define GRADE_SHIFT 20
#define GRADE_COUNT 2048

struct layout {
    struct flame *flame;
    struct flame_tree shown;
    uint64_t *weights, *befores; /* by node, with its callees; no `befores` without a comparison */
    double least_kept;
    uint32_t *first_child, *next_sibling; /* among those that are kept */
    VECTOR(struct placed_node) pending;
};

struct placed_node {
    uint32_t node, depth;
    double start;
};

static double width_of(const struct layout *layout, uint32_t node)
{
    return (double)layout->weights[node] +
           (layout->befores ? (double)layout->befores[node] * layout->flame->before_scale : 0);
}

static void add_up(struct layout *layout, const struct comparison *comparison)
{
    const uint32_t *places = layout->shown.reversed_places;
    const struct stack_tree *tree = layout->shown.tree;

    layout->weights = memory_zeroed(tree->nodes.len, sizeof(uint64_t));
    layout->befores = comparison ? memory_zeroed(tree->nodes.len, sizeof(uint64_t)) : NULL;
    for (uint32_t node = 0; comparison && node < comparison->profile->tree.nodes.len; node++)
        layout->befores[places ? places[node] : node] += comparison->befores[node];
    for (uint32_t node = (uint32_t)tree->nodes.len; --node > layout->shown.top;) {
        const struct tally *own = stack_tree_tally(tree, node);
        uint32_t parent = tree->nodes.items[node].parent;

        layout->weights[parent] += layout->weights[node] += own ? own->weight : 0;
        if (layout->befores)
            layout->befores[parent] += layout->befores[node];
    }
}

union width_bits {
    float width;
    uint32_t bits;
};

static uint32_t grade_of(double width)
{
    return (union width_bits){ .width = (float)width }.bits >> GRADE_SHIFT;
}

/* The least width down to which the frames fit the budget. Grade 0 holds those with no width. */
static double least_within(const uint64_t *costs, uint64_t budget)
{
    uint64_t sum = 0;

    for (uint32_t grade = GRADE_COUNT - 1; grade; grade--) {
        if ((sum += costs[grade]) > budget)
            return (union width_bits){ .bits = (grade + 1) << GRADE_SHIFT }.width;
    }
    return 0;
}

static void fit_budgets(struct layout *layout)
{
    const struct stack_tree *tree = layout->shown.tree;
    struct flame *flame = layout->flame;
    CLEANUP(memory_release) uint16_t *widest = memory_zeroed(name_table_count(flame->names), sizeof(*widest));
    uint64_t drawn[GRADE_COUNT] = { 0 }, kept[GRADE_COUNT] = { 0 };
    /* Frames this wide are drawn even if the picture then exceeds its budget. */
    double visible = flame->least_drawn * 20;

    for (uint32_t node = layout->shown.top + 1; node < tree->nodes.len; node++) {
        double width = width_of(layout, node);
        uint32_t grade = grade_of(width), name = tree->nodes.items[node].frame;

        kept[grade] += KEPT_FRAME_COST;
        widest[name] = (uint16_t)MAX_OF(widest[name], grade);
        if (width >= flame->least_drawn)
            drawn[grade] += DRAWN_FRAME_COST + name_table_get(flame->names, name).len;
    }
    for (uint32_t name = 0; name < name_table_count(flame->names); name++)
        kept[widest[name]] += KEPT_FRAME_COST + name_table_get(flame->names, name).len;

    double least_drawn = least_within(drawn, DRAWN_BUDGET), least_kept = least_within(kept, KEPT_BUDGET);
    flame->least_drawn = MAX_OF(flame->least_drawn, MIN_OF(least_drawn, visible));
    layout->least_kept = MIN_OF(least_kept, flame->least_drawn);
}

static void link_kept_nodes(struct layout *layout)
{
    const struct stack_tree *tree = layout->shown.tree;
    double least = MAX_OF(layout->least_kept, DBL_MIN);

    layout->first_child = memory_zeroed(tree->nodes.len, sizeof(uint32_t));
    layout->next_sibling = memory_zeroed(tree->nodes.len, sizeof(uint32_t));
    for (uint32_t node = layout->shown.top + 1; node < tree->nodes.len; node++) {
        if (width_of(layout, node) < least)
            continue;

        uint32_t *first = &layout->first_child[tree->nodes.items[node].parent];
        layout->next_sibling[node] = *first;
        *first = node;
    }
}

static int compare_names_descending(const void *left, const void *right, void *context)
{
    const struct layout *layout = context;
    const struct stack_node *nodes = layout->shown.tree->nodes.items;
    const struct placed_node *a = right, *b = left;
    const struct name_table *names = layout->flame->names;
    int order = slice_compare(name_table_get(names, nodes[a->node].frame),
                              name_table_get(names, nodes[b->node].frame));

    return order ? order
                 : ORDER_OF(frame_get(names, nodes[a->node].frame).kind,
                            frame_get(names, nodes[b->node].frame).kind);
}

/* The leftmost is pushed last, so that it is taken first. */
static void push_children(struct layout *layout, struct placed_node parent)
{
    size_t first = layout->pending.len;
    const uint64_t *starts = layout->shown.starts.items;

    for (uint32_t child = layout->first_child[parent.node]; child; child = layout->next_sibling[child])
        vector_push(&layout->pending,
                    (struct placed_node){ child, parent.depth + 1, starts ? (double)starts[child] : 0 });
    if (starts)
        return;
    if (layout->pending.len - first > 1)
        qsort_r(layout->pending.items + first, layout->pending.len - first, sizeof(struct placed_node),
                compare_names_descending, layout);
    for (size_t i = layout->pending.len; i-- > first;) {
        layout->pending.items[i].start = parent.start;
        parent.start += width_of(layout, layout->pending.items[i].node);
    }
}

static void list_frames(struct layout *layout)
{
    const struct stack_tree *tree = layout->shown.tree;

    vector_push(&layout->pending, (struct placed_node){ layout->shown.top });
    while (layout->pending.len) {
        struct placed_node placed = layout->pending.items[--layout->pending.len];
        const struct tally *own = stack_tree_tally(tree, placed.node);

        vector_push(&layout->flame->frames,
                    (struct flame_frame){
                        .name = placed.depth ? tree->nodes.items[placed.node].frame : NAME_NONE,
                        .depth = placed.depth,
                        .start = placed.start,
                        .width = width_of(layout, placed.node),
                        .weight = layout->weights[placed.node],
                        .before = layout->befores ? layout->befores[placed.node] : 0,
                        .own = own ? own->weight : 0,
                    });
        push_children(layout, placed);
    }
}

void flame_init(struct flame *flame, const struct profile *profile, const struct flame_options *options)
{
    struct layout layout = { flame };

    *flame = (struct flame){ profile->names, options->comparison ? options->before_scale : 0 };
    flame_tree_init(&layout.shown, profile, options->is_reversed, options->is_chart);
    add_up(&layout, options->comparison);
    /* A frame of exactly that share stays, whichever way the product is rounded. */
    layout.least_kept = flame->least_drawn =
        width_of(&layout, layout.shown.top) * options->least_share * (1 - 1e-12);
    if (!options->is_least_exact)
        fit_budgets(&layout);
    link_kept_nodes(&layout);
    list_frames(&layout);

    free(layout.weights);
    free(layout.befores);
    free(layout.first_child);
    free(layout.next_sibling);
    vector_deinit(&layout.pending);
    flame_tree_deinit(&layout.shown);
}

void flame_deinit(struct flame *flame)
{
    vector_deinit(&flame->frames);
}
