#include "store/shaping.h"

#include "analysis/rewrite.h"

#define NOT_ADMITTED (UINT32_MAX - 1)
#define LEFT_OUT (UINT32_MAX - 2)

struct shaper {
    struct shaped *shaped;
    struct dictionary *dictionary;
    const struct shape *shape;
    struct name_table *names;
    struct stack_tree *tree;
    uint32_t unknown, no_labels;
};

void shaped_init(struct shaped *shaped, struct name_table *names)
{
    *shaped = (struct shaped){ 0 };
    profile_init(&shaped->profile, names);
}

void shaped_deinit(struct shaped *shaped)
{
    profile_deinit(&shaped->profile);
    vector_deinit(&shaped->places);
    vector_deinit(&shaped->ids);
}

static uint32_t shape_labels(const struct shaper *shaper, struct labels labels)
{
    const struct shape *shape = shaper->shape;

    if (shape->admits && !shape->admits(shape->context, shaper->names, labels))
        return NOT_ADMITTED;
    if (!(shape->needs.labels & 1U << FIELD_COMM))
        labels.comm = NAME_NONE;
    if (!(shape->needs.labels & 1U << FIELD_OTHER_LABELS))
        labels.others = 0;
    return shape->needs.labels ? labels_intern(shaper->names, labels) : LEFT_OUT;
}

static void add_mark(struct name_table *names, struct frame *frame, const char *mark)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct slice name = name_table_get(names, frame->name);

    buffer_append(&text, name);
    if (!*frame_take_mark(&name))
        buffer_append_string(&text, mark);
    frame->name = name_table_intern(names, buffer_slice(&text));
}

static uint32_t shape_frame(const struct shaper *shaper, uint32_t item, bool is_first)
{
    const struct shape *shape = shaper->shape;
    unsigned fields = shape->needs.frame_fields;
    struct frame frame = dictionary_frame(shaper->dictionary, shaper->names, item, fields);

    if ((shape->drops_roots && frame.kind == FRAME_ROOT) ||
        (shape->drops_inlined && frame.flags & FRAME_IS_INLINED))
        return LEFT_OUT;
    if (shape->marks_kernel && frame.kind == FRAME_KERNEL)
        add_mark(shaper->names, &frame, "_[k]");
    if (shape->marks_jit && frame.kind == FRAME_JIT)
        add_mark(shaper->names, &frame, "_[j]");
    if (is_first && shaper->dictionary->items.items[item].type == ID_NAME)
        frame.kind = FRAME_POSSIBLE_ROOT;
    return frame_intern(shaper->names, frame, fields);
}

static bool is_labels(const struct shaper *shaper, uint32_t node)
{
    return shaper->dictionary->items.items[shaper->dictionary->nodes.items[node].item].type == ID_LABELS;
}

static __attribute__((noinline)) uint32_t shape_item(const struct shaper *shaper, uint32_t node)
{
    uint32_t item = shaper->dictionary->nodes.items[node].item;

    if (!is_labels(shaper, node))
        return shape_frame(shaper, item, false);
    if (!shaper->shape->admits && !shaper->shape->needs.labels)
        return LEFT_OUT;
    return shape_labels(shaper, dictionary_labels(shaper->dictionary, shaper->names, item));
}

static inline uint32_t id_of(const struct shaper *shaper, uint32_t node)
{
    struct dictionary_node stored = shaper->dictionary->nodes.items[node];
    uint32_t *known = &shaper->shaped->ids.items[stored.item];

    if (UNLIKELY(stored.parent == STACK_ROOT))
        return shape_frame(shaper, stored.item, true);
    if (UNLIKELY(!*known))
        *known = shape_item(shaper, node) + 1;
    return *known - 1;
}

/* The function that holds inlined code gets its source line. */
static uint32_t take_over_source(const struct shaper *shaper, uint32_t place, uint32_t item)
{
    struct frame inlined = dictionary_frame(shaper->dictionary, shaper->names, item, FRAME_FIELD_SOURCE);
    struct stack_node holder = shaper->tree->nodes.items[place];
    struct frame frame = frame_get(shaper->names, holder.frame);

    if (!inlined.source || place == SHAPED_TOP)
        return place;
    frame_set_source(shaper->names, &frame, name_table_get(shaper->names, inlined.source));
    return stack_tree_child(shaper->tree, holder.parent,
                            frame_intern(shaper->names, frame, shaper->shape->needs.frame_fields));
}

/* `leaf` is the place of the stack's last frame. */
static uint32_t end_stack(const struct shaper *shaper, uint32_t leaf, uint32_t labels)
{
    if (labels == NOT_ADMITTED)
        return STACK_NONE;
    if (leaf == SHAPED_TOP)
        leaf = stack_tree_child(shaper->tree, leaf, shaper->unknown);
    return labels == LEFT_OUT ? leaf : stack_tree_child(shaper->tree, leaf, labels);
}

static void place_stacks(const struct shaper *shaper, uint32_t *places)
{
    const struct dictionary_node *nodes = shaper->dictionary->nodes.items;
    size_t count = shaper->dictionary->nodes.len;

    places[STACK_ROOT] = SHAPED_TOP;
    for (uint32_t i = 1; i < count; i++) {
        uint32_t id = is_labels(shaper, i) ? LEFT_OUT : id_of(shaper, i), caller = places[nodes[i].parent];

        places[i] = id == LEFT_OUT ? caller : stack_tree_child(shaper->tree, caller, id);
        if (id == LEFT_OUT && shaper->shape->needs.frame_fields & FRAME_FIELD_SOURCE && !is_labels(shaper, i))
            places[i] = take_over_source(shaper, caller, nodes[i].item);
    }
    for (uint32_t i = 0; i < count; i++)
        places[i] = nodes[i].is_end ? end_stack(shaper, places[i],
                                                is_labels(shaper, i) ? id_of(shaper, i) : shaper->no_labels)
                                    : STACK_NONE;
}

static uint32_t place_leaf(const struct shaper *shaper, uint32_t end)
{
    const struct dictionary_node *nodes = shaper->dictionary->nodes.items;
    uint32_t labels = is_labels(shaper, end) ? id_of(shaper, end) : shaper->no_labels, id = LEFT_OUT;

    for (uint32_t node = is_labels(shaper, end) ? nodes[end].parent : end;
         node != STACK_ROOT && id == LEFT_OUT; node = nodes[node].parent)
        id = id_of(shaper, node);
    return end_stack(shaper, id == LEFT_OUT ? SHAPED_TOP : stack_tree_child(shaper->tree, SHAPED_TOP, id),
                     labels);
}

static struct error *rewrite(struct shaped *shaped, const struct rewrite_options *options)
{
    vector_for_each (place, &shaped->places) {
        if (*place != STACK_NONE)
            stack_tree_add(&shaped->profile.tree, *place, (struct tally){ 0 });
    }

    CLEANUP(memory_release) uint32_t *moved = memory_zeroed(shaped->profile.tree.nodes.len, sizeof(*moved));
    struct error *error = rewrite_stacks(&shaped->profile, options, moved);
    vector_for_each (place, &shaped->places)
        *place = *place == STACK_NONE ? STACK_NONE : moved[*place];
    return error;
}

struct error *shaped_fill(struct shaped *shaped, struct dictionary *dictionary, const struct shape *shape)
{
    struct name_table *names = shaped->profile.names;
    struct shaper shaper = {
        shaped, dictionary, shape, names, &shaped->profile.tree, name_table_intern(names, SLICE("[unknown]"))
    };
    bool rewrites = shape->rewrite && rewrite_options_are_active(shape->rewrite);

    shaper.no_labels = shape_labels(&shaper, NO_LABELS);
    stack_tree_clear(shaper.tree);
    stack_tree_append(shaper.tree, STACK_ROOT, NAME_NONE);
    vector_reserve(&shaped->ids, dictionary->items.len);
    explicit_bzero(shaped->ids.items, dictionary->items.len * sizeof(*shaped->ids.items));
    vector_reserve(&shaped->places, dictionary->nodes.len);
    shaped->places.len = dictionary->nodes.len;
    if (!shape->needs.only_leaves || rewrites || shape->needs.frame_fields & FRAME_FIELD_SOURCE) {
        place_stacks(&shaper, shaped->places.items);
        return rewrites ? rewrite(shaped, shape->rewrite) : NULL;
    }
    for (uint32_t i = 0; i < dictionary->nodes.len; i++)
        shaped->places.items[i] = dictionary->nodes.items[i].is_end ? place_leaf(&shaper, i) : STACK_NONE;
    return NULL;
}
