#include "output/explorer/explorer_tree.h"

#include "profile/frame.h"

/* A frame, by the numbers of its texts in the column of names. Those start at 1, in byte order. */
struct place {
    uint32_t name, file, line;
};

/* A node of the profile, as part of a node of the explorer. */
struct member {
    uint32_t node;
    uint32_t name, caller_name;
    bool is_last; /* of those that make one node */
};

struct encoder {
    struct explorer_tree *tree;
    const struct profile *profile;
    const uint64_t *befores;
    struct columns *columns;
    uint32_t *first_child, *next_sibling; /* only nodes that lead to a stack are listed; 0 is none */
    struct place *places;                 /* by frame */
    id_vector texts;                      /* by number */
    VECTOR(struct member) waiting, current;
    struct id_map callee_codes; /* by the names of caller and callee */
    uint32_t *callee_counts;    /* by the caller's name */
    size_t last_leaf_node;
};

static bool has_stack(const struct encoder *self, uint32_t node)
{
    return self->profile->tree.nodes.items[node].tally;
}

static void link_children(struct encoder *self)
{
    const struct stack_tree *tree = &self->profile->tree;

    self->first_child = memory_zeroed(tree->nodes.len, sizeof(uint32_t));
    self->next_sibling = memory_zeroed(tree->nodes.len, sizeof(uint32_t));
    for (uint32_t node = (uint32_t)tree->nodes.len - 1; node > self->profile->top; node--) {
        struct stack_node item = tree->nodes.items[node];

        if (!has_stack(self, node) && !self->first_child[node])
            continue;
        self->next_sibling[node] = self->first_child[item.parent];
        self->first_child[item.parent] = node;
        self->places[item.frame].name = 1;
    }
}

static int compare_texts(const void *left, const void *right, void *names)
{
    return slice_compare(name_table_get(names, *(const uint32_t *)left),
                         name_table_get(names, *(const uint32_t *)right));
}

/* For the frames that link_children() has marked. */
static void number_texts(struct encoder *self, uint32_t id_count)
{
    struct name_table *names = self->profile->names;
    CLEANUP(memory_release) uint32_t *numbers = memory_zeroed(id_count, sizeof(uint32_t));

    for (uint32_t id = 0; id < id_count; id++) {
        if (self->places[id].name) {
            struct frame frame = frame_get(names, id);

            self->places[id] = (struct place){ frame.name, frame.line ? frame.file : NAME_NONE, frame.line };
            numbers[frame.name] = numbers[self->places[id].file] = 1;
        }
    }
    vector_push(&self->texts, NAME_NONE);
    for (uint32_t id = 1; id < id_count; id++) {
        if (numbers[id])
            vector_push(&self->texts, id);
    }
    qsort_r(self->texts.items, self->texts.len, sizeof(uint32_t), compare_texts, names);
    for (uint32_t number = 0; number < self->texts.len; number++) {
        numbers[self->texts.items[number]] = number;
        column_put_text(&self->columns->of[COLUMN_NAMES], name_table_get(names, self->texts.items[number]));
    }
    for (uint32_t id = 0; id < id_count; id++) {
        self->places[id].name = numbers[self->places[id].name];
        self->places[id].file = numbers[self->places[id].file];
    }
}

static struct place place_of(const struct encoder *self, uint32_t node)
{
    return node == self->profile->top ? (struct place){ 0 }
                                      : self->places[self->profile->tree.nodes.items[node].frame];
}

static int compare_lines(const void *left, const void *right, void *self)
{
    struct place a = place_of(self, ((const struct member *)left)->node);
    struct place b = place_of(self, ((const struct member *)right)->node);

    return a.file != b.file ? ORDER_OF(a.file, b.file) : ORDER_OF(a.line, b.line);
}

static void add_leaves(struct encoder *self, size_t number)
{
    struct explorer_tree *tree = self->tree;
    const struct member *previous = NULL;

    if (self->current.len > 1)
        qsort_r(self->current.items, self->current.len, sizeof(struct member), compare_lines, self);
    vector_for_each (member, &self->current) {
        const struct tally *tally = stack_tree_tally(&self->profile->tree, member->node);

        if (!tally)
            continue;
        if (!previous || compare_lines(previous, member, self)) {
            struct place place = place_of(self, member->node);

            column_put(&self->columns->of[COLUMN_LEAF_NODE_STEPS], number - self->last_leaf_node);
            column_put(&self->columns->of[COLUMN_LEAF_FILES], place.file);
            column_put(&self->columns->of[COLUMN_LEAF_LINES], place.line);
            vector_push(&tree->leaves, (struct explorer_leaf){ self->texts.items[place.name],
                                                               self->texts.items[place.file] });
            self->last_leaf_node = number;
        }
        previous = member;
        tree->leaf_of[member->node] = (uint32_t)tree->leaves.len - 1;
        vector_last(&tree->leaves)->weight += tally->weight;
        vector_last(&tree->leaves)->samples += tally->samples;
        vector_last(&tree->leaves)->weight_before += self->befores ? self->befores[member->node] : 0;
    }
}

static int compare_names_backwards(const void *left, const void *right)
{
    return ORDER_OF(((const struct member *)right)->name, ((const struct member *)left)->name);
}

/* Puts the current members' callees on top of those that wait. Returns how many names they have. */
static size_t add_callees(struct encoder *self)
{
    size_t first = self->waiting.len, count = 0;

    vector_for_each (member, &self->current) {
        for (uint32_t node = self->first_child[member->node]; node; node = self->next_sibling[node])
            vector_push(&self->waiting, (struct member){ node, place_of(self, node).name, member->name });
    }

    struct member *members = self->waiting.items;
    if (self->waiting.len > first + 1)
        qsort(members + first, self->waiting.len - first, sizeof(*members), compare_names_backwards);
    for (size_t i = first; i < self->waiting.len; i++) {
        members[i].is_last = i == first || members[i].name != members[i - 1].name;
        count += members[i].is_last;
    }
    return count;
}

/* A function has few callees, so these codes are small and compress well. */
static void put_name(struct encoder *self, const struct member *member)
{
    uint32_t *count = &self->callee_counts[member->caller_name];
    uint32_t code =
        id_map_intern(&self->callee_codes, (uint64_t)member->caller_name << 32 | member->name, *count + 1);

    column_put(&self->columns->of[COLUMN_CALLEES], code > *count ? 0 : code);
    if (code > *count) {
        column_put(&self->columns->of[COLUMN_NEW_CALLEES], member->name);
        *count = code;
    }
}

void explorer_tree_init(struct explorer_tree *tree, const struct profile *profile, const uint64_t *befores,
                        struct columns *columns)
{
    uint32_t id_count = name_table_count(profile->names);
    struct encoder self = { tree, profile, befores, columns,
                            .places = memory_zeroed(id_count, sizeof(struct place)) };

    *tree = (struct explorer_tree){ .leaf_of = memory_zeroed(profile->tree.nodes.len, sizeof(uint32_t)) };
    link_children(&self);
    number_texts(&self, id_count);
    self.callee_counts = memory_zeroed(self.texts.len, sizeof(uint32_t));
    vector_push(&self.waiting, (struct member){ profile->top, .is_last = true });
    for (; self.waiting.len; tree->node_count++) {
        self.current.len = 0;
        do
            vector_push(&self.current, self.waiting.items[--self.waiting.len]);
        while (!vector_last(&self.current)->is_last);
        if (tree->node_count)
            put_name(&self, self.current.items);
        add_leaves(&self, tree->node_count);
        column_put(&columns->of[COLUMN_CHILD_COUNTS], add_callees(&self));
    }
    free(self.first_child);
    free(self.next_sibling);
    free(self.places);
    free(self.callee_counts);
    id_map_deinit(&self.callee_codes);
    vector_deinit(&self.texts);
    vector_deinit(&self.waiting);
    vector_deinit(&self.current);
}

void explorer_tree_deinit(struct explorer_tree *tree)
{
    vector_deinit(&tree->leaves);
    free(tree->leaf_of);
}
