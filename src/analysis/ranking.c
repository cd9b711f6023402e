#include "analysis/ranking.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "base/threshold.h"

const char *const rank_key_names[] = { "pid",    "tid",     "cpu",     "comm",   "input", "dso",
                                       "symbol", "srcline", "srcfile", "parent", "time",  NULL };

/* Leaves are many, and each is needed only a few times. */
#define LEAF_PARTS_MAX THRESHOLD(65536, 4)

/* What a frame, or a set of labels, gives to a row. It has a cell for each key, which is 0 for the others'.
 */
struct part {
    uint32_t id;
    uint32_t as_parent; /* its symbol, if --parent matches it */
    uint32_t last_row,
        last_labels; /* as a caller: its row plus 1, and the id of the labels that went with it */
    bool is_known, is_root, continues_caller;
    uint32_t cells[];
};

struct ranker {
    struct ranking *ranking;
    const struct profile *profile;
    const char *const *paths;
    char *parts; /* a cache, by the id of a frame or of labels */
    size_t part_size, part_count;
    uint32_t *parents;      /* by node: the symbol of the nearest matching caller; NULL without --parent */
    VECTOR(uint64_t) times; /* by row, if time is a key: where its slice starts */
    VECTOR(uint64_t) last_stacks; /* by row: the last added to its children, so recursion counts once */
    struct buffer line;
    uint32_t unknown;
    uint64_t stacks_added;
    uint64_t time;      /* of the slice that is being added */
    uint32_t time_cell; /* NAME_NONE if time is no key */
};

bool rank_keys_have(const struct rank_keys *keys, enum rank_key key)
{
    for (size_t i = 0; i < keys->len; i++) {
        if (keys->items[i] == key)
            return true;
    }
    return false;
}

struct needs ranking_needs(const struct rank_options *options)
{
    static const struct needs by_key[RANK_KEY_COUNT] = {
        [RANK_PID].labels = 1U << FIELD_PID,
        [RANK_TID].labels = 1U << FIELD_TID,
        [RANK_CPU].labels = 1U << FIELD_CPU,
        [RANK_COMM].labels = 1U << FIELD_COMM,
        [RANK_INPUT].labels = 1U << FIELD_INPUT,
        [RANK_DSO].frame_fields = FRAME_FIELD_MODULE,
        [RANK_SYMBOL].frame_fields = FRAME_FIELD_FUNCTION,
        [RANK_SRCLINE].frame_fields = FRAME_FIELD_SOURCE | FRAME_FIELD_ADDRESS | FRAME_FIELD_MODULE,
        [RANK_SRCFILE].frame_fields = FRAME_FIELD_SOURCE,
        [RANK_TIME] = { .timeline = true, .times_for = "ranking by time" },
        [RANK_FIRST_LABEL].labels = 1U << FIELD_OTHER_LABELS,
    };
    struct needs needs = { FRAME_FIELD_ROOT | FRAME_FIELD_FUNCTION };

    for (size_t i = 0; i < options->keys.len; i++)
        needs_add(&needs, by_key[MIN_OF(options->keys.items[i], RANK_FIRST_LABEL)]);
    needs.only_leaves = !options->has_children && !options->parents.len;
    return needs;
}

static uint32_t cell_from(struct ranker *ranker, struct slice text)
{
    return name_table_intern(ranker->ranking->names, text.len ? text : SLICE("[unknown]"));
}

static void read_labels(struct ranker *ranker, struct labels labels, uint32_t *values)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct name_table *names = ranker->ranking->names;
    const string_vector *keys = ranker->ranking->options->labels;
    const int32_t numbers[] = { [RANK_PID] = labels.pid, [RANK_TID] = labels.tid, [RANK_CPU] = labels.cpu };

    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        text.len = 0;
        buffer_printf(&text, "%d", numbers[i]);
        values[i] = cell_from(ranker, buffer_slice(&text));
    }
    values[RANK_COMM] = cell_from(ranker, name_table_get(ranker->ranking->names, labels.comm));
    values[RANK_INPUT] = cell_from(ranker, slice_from_string(ranker->paths[labels.input]));
    for (size_t i = 0; keys && i < keys->len; i++) {
        uint32_t key = name_table_intern(names, slice_from_string(keys->items[i]));

        values[RANK_FIRST_LABEL + i] =
            cell_from(ranker, name_table_get(names, labels_find(names, labels.others, key)));
    }
}

static struct slice source_cell(const struct ranker *ranker, uint32_t path)
{
    struct slice text = name_table_get(ranker->ranking->names, path);

    return ranker->ranking->options->shows_full_paths ? text : slice_base_name(text);
}

/* The source line, or else where the code lies. Empty if neither is known. */
static struct slice line_of(struct ranker *ranker, const struct frame *frame, struct slice symbol,
                            struct slice module)
{
    /* An offset counts from the symbol in the binary, whatever the function is renamed to. */
    struct slice holder =
        frame->code.symbol ? name_table_get(ranker->ranking->names, frame->code.symbol) : symbol;
    struct buffer *line = &ranker->line;

    line->len = 0;
    if (frame->source)
        buffer_append(line, source_cell(ranker, frame->source));
    else if (frame->flags & FRAME_HAS_OFFSET)
        buffer_printf(line, "%.*s+%" PRIu64, SLICE_ARGS(holder), frame->code.offset);
    else if (frame->code.frame_count)
        buffer_printf(line, "%.*s[%" PRIx64 "]", SLICE_ARGS(module.len ? module : holder),
                      frame->code.address);
    return buffer_slice(line);
}

static void read_frame(struct ranker *ranker, const struct frame *frame, uint32_t *values)
{
    const struct rank_keys *keys = &ranker->ranking->options->keys;
    const struct name_table *names = ranker->ranking->names;
    uint32_t function = frame->function ? frame->function : frame->name;
    struct slice module = name_table_get(names, frame->module);

    slice_cut_suffix(&module, " (deleted)");
    module = slice_base_name(module);
    values[RANK_SYMBOL] = function ? function : ranker->unknown;
    if (rank_keys_have(keys, RANK_DSO))
        values[RANK_DSO] = cell_from(ranker, module);
    if (rank_keys_have(keys, RANK_SRCFILE))
        values[RANK_SRCFILE] = cell_from(ranker, source_cell(ranker, frame->file));
    if (rank_keys_have(keys, RANK_SRCLINE)) {
        struct slice line = line_of(ranker, frame, name_table_get(names, function), module);

        values[RANK_SRCLINE] =
            1 + key_set_intern(&ranker->ranking->lines,
                               line.len ? line : name_table_get(names, values[RANK_SYMBOL]));
    }
}

static void make_part(struct ranker *ranker, uint32_t id, struct part *part)
{
    const struct rank_options *options = ranker->ranking->options;
    const struct name_table *names = ranker->ranking->names;
    struct frame frame = frame_get(names, id);
    uint32_t values[RANK_KEY_COUNT] = { 0 };

    *part = (struct part){ id, .is_known = true, .is_root = frame.kind == FRAME_ROOT,
                           .continues_caller = frame.flags & FRAME_CONTINUES_FUNCTION };
    if (name_table_type(names, id) == ID_LABELS) {
        read_labels(ranker, labels_get(names, id), values);
    } else if (!part->is_root) {
        read_frame(ranker, &frame, values);
        if (regex_vector_matches(&options->parents, name_table_get(names, values[RANK_SYMBOL])))
            part->as_parent = values[RANK_SYMBOL];
    }
    for (size_t i = 0; i < options->keys.len; i++)
        part->cells[i] = values[options->keys.items[i]];
}

/* Valid until the next call. */
static inline struct part *part_of(struct ranker *ranker, uint32_t id)
{
    struct part *part = (void *)(ranker->parts + (id & (ranker->part_count - 1)) * ranker->part_size);

    if (part->id != id || !part->is_known)
        make_part(ranker, id, part);
    return part;
}

/* The row of a frame at `node`. `labels` are the cells of the stack's labels. */
static uint32_t row_of(struct ranker *ranker, const uint32_t *labels, uint32_t function, uint32_t node)
{
    struct ranking *ranking = ranker->ranking;
    const struct rank_keys *keys = &ranking->options->keys;
    const struct part *part = part_of(ranker, function);
    uint32_t cells[RANK_KEY_COUNT];

    for (size_t i = 0; i < keys->len; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): this key makes the parents */
        cells[i] = keys->items[i] == RANK_PARENT ? ranker->parents[node]
                   : keys->items[i] == RANK_TIME ? ranker->time_cell
                                                 : labels[i] | part->cells[i];

    uint32_t row =
        key_set_intern(&ranking->cells, (struct slice){ (const char *)cells, keys->len * sizeof(*cells) });
    if (row < ranking->sums.len)
        return row;
    mapped_vector_push(&ranking->sums, (struct rank_sums){ 0 });
    if (ranker->time_cell)
        vector_push(&ranker->times, ranker->time);
    if (ranking->options->has_children) {
        vector_push(&ranker->last_stacks, 0);
        vector_push(&ranking->with_children, 0);
    }
    return row;
}

/* A caller is met in many stacks. Unless time or --parent is a key, only their labels can change its row. */
static inline uint32_t row_of_caller(struct ranker *ranker, const uint32_t *labels, uint32_t labels_id,
                                     uint32_t node)
{
    uint32_t frame = ranker->profile->tree.nodes.items[node].frame;
    struct part *part = part_of(ranker, frame);

    if (!part->last_row || part->last_labels != labels_id || ranker->parents || ranker->time_cell) {
        part->last_row = row_of(ranker, labels, frame, node) + 1;
        part->last_labels = labels_id;
    }
    return part->last_row - 1;
}

static void add_to_children(struct ranker *ranker, uint32_t row, uint64_t weight)
{
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): has_children gives each row one */
    if (!ranker->ranking->options->has_children || ranker->last_stacks.items[row] == ranker->stacks_added)
        return;
    ranker->last_stacks.items[row] = ranker->stacks_added;
    ranker->ranking->with_children.items[row] += weight;
}

/* Whether the node and its caller are parts of one symbol, as in a JIT's `f->g`. The flag alone does not
 * tell, since --hide may have removed the part before it. */
static inline bool continues_caller(struct ranker *ranker, uint32_t node)
{
    const struct profile *profile = ranker->profile;
    const struct stack_node *nodes = profile->tree.nodes.items;
    uint32_t caller = nodes[node].parent;

    return caller != profile->top && part_of(ranker, nodes[node].frame)->continues_caller &&
           frame_get(profile->names, nodes[node].frame).function ==
               frame_get(profile->names, nodes[caller].frame).function;
}

static void add_stack(struct ranker *ranker, uint32_t stack, const struct tally *tally)
{
    const struct stack_node *nodes = ranker->profile->tree.nodes.items;
    bool has_labels = name_table_type(ranker->ranking->names, nodes[stack].frame) == ID_LABELS;
    uint32_t labels[RANK_KEY_COUNT] = { 0 }, labels_id = has_labels ? nodes[stack].frame : NAME_NONE;
    uint32_t leaf = has_labels ? nodes[stack].parent : stack, top = ranker->profile->top;
    bool has_leaf = leaf != top && !part_of(ranker, nodes[leaf].frame)->is_root;

    if (has_labels)
        memcpy(labels, part_of(ranker, nodes[stack].frame)->cells, ranker->part_size - sizeof(struct part));

    uint32_t row = row_of(ranker, labels, has_leaf ? nodes[leaf].frame : ranker->unknown, leaf);

    ranker->stacks_added++;
    ranker->ranking->sums.items[row].weight += tally->weight;
    ranker->ranking->sums.items[row].samples += tally->samples;
    add_to_children(ranker, row, tally->weight);
    for (uint32_t node = leaf; ranker->ranking->options->has_children && node != top;
         node = nodes[node].parent) {
        if (!part_of(ranker, nodes[node].frame)->is_root)
            add_to_children(ranker, row_of_caller(ranker, labels, labels_id, node), tally->weight);
        /* Only the last part of a symbol has its source line, so the others would add rows of their own. */
        while (continues_caller(ranker, node))
            node = nodes[node].parent;
    }
}

/* In seconds, as --time takes them, with as many decimals as the length of a slice has. */
static void start_slice(struct ranker *ranker, uint64_t time)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    uint64_t bucket = ranker->ranking->options->bucket;
    int decimals = 9;

    ranker->time = time - time % bucket;
    buffer_printf(&text, "%" PRIu64 ".%09" PRIu64, (uint64_t)(ranker->time / NANOSECONDS_PER_SECOND),
                  (uint64_t)(ranker->time % NANOSECONDS_PER_SECOND));
    for (; bucket % 10 == 0 && decimals; bucket /= 10, decimals--)
        text.len--;
    if (!decimals)
        text.len--; /* the point */
    ranker->time_cell = cell_from(ranker, buffer_slice(&text));
}

/* The samples of a slice are summed by stack first, as a stack with its callers is slow to add. */
static void add_by_time(struct ranker *ranker)
{
    CLEANUP(memory_release)
    struct tally *sums = memory_zeroed(ranker->profile->tree.nodes.len, sizeof(*sums));
    id_vector stacks = { 0 };

    vector_for_each (timeline, &ranker->profile->timelines) {
        for (size_t i = 0; i < timeline->len; stacks.len = 0) {
            start_slice(ranker, timeline->samples[i].time);
            for (; i < timeline->len &&
                   timeline->samples[i].time - ranker->time < ranker->ranking->options->bucket;
                 i++) {
                const struct timed_sample *sample = &timeline->samples[i];

                if (sample->node == STACK_NONE)
                    continue;
                if (!sums[sample->node].samples)
                    vector_push(&stacks, sample->node);
                tally_add(&sums[sample->node], (struct tally){ sample->weight, 1 });
            }
            vector_for_each (stack, &stacks) {
                add_stack(ranker, *stack, &sums[*stack]);
                sums[*stack] = (struct tally){ 0 };
            }
        }
    }
    vector_deinit(&stacks);
}

struct slice ranking_cell(const struct ranking *ranking, uint32_t row, size_t column)
{
    const struct rank_keys *keys = &ranking->options->keys;
    uint32_t id;

    memcpy(&id, ranking->cells.bytes.items + (row * keys->len + column) * sizeof(id), sizeof(id));
    return keys->items[column] == RANK_SRCLINE ? key_set_get(&ranking->lines, id - 1)
                                               : name_table_get(ranking->names, id);
}

static int order_in_time(const struct ranker *ranker, uint32_t a, uint32_t b)
{
    return ranker->times.len ? ORDER_OF(ranker->times.items[a], ranker->times.items[b]) : 0;
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = ((const struct ranker *)context)->ranking;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = ORDER_OF(ranking_weight(ranking, b), ranking_weight(ranking, a));

    if (!order)
        order = order_in_time(context, a, b);
    for (size_t i = 0; !order && i < ranking->options->keys.len; i++)
        order = slice_compare(ranking_cell(ranking, a, i), ranking_cell(ranking, b, i));
    return order;
}

static int compare_times(const void *left, const void *right, void *context)
{
    int order = order_in_time(context, *(const uint32_t *)left, *(const uint32_t *)right);

    return order ? order : compare_rows(left, right, context);
}

static void sort_and_limit(struct ranker *ranker)
{
    struct ranking *ranking = ranker->ranking;
    id_vector *rows = &ranking->rows;

    vector_reserve(rows, ranking->sums.len + 1);
    for (uint32_t row = 0; row < ranking->sums.len; row++) {
        if (ranking_percent(ranking, ranking_weight(ranking, row)) >= ranking->options->percent_limit)
            vector_push(rows, row);
    }
    qsort_r(rows->items, rows->len, sizeof(*rows->items), compare_rows, ranker);
    if (ranking->options->limit)
        rows->len = MIN_OF(rows->len, ranking->options->limit);
    if (ranker->times.len)
        qsort_r(rows->items, rows->len, sizeof(*rows->items), compare_times, ranker);
}

static void find_parents(struct ranker *ranker)
{
    const struct profile *profile = ranker->profile;
    const struct stack_node *nodes = profile->tree.nodes.items;

    ranker->parents = memory_zeroed(profile->tree.nodes.len, sizeof(uint32_t));
    ranker->parents[profile->top] = name_table_intern(profile->names, SLICE("[other]"));
    for (uint32_t i = profile->top + 1; i < profile->tree.nodes.len; i++) {
        uint32_t caller = nodes[i].parent;
        uint32_t match = caller == profile->top ? 0 : part_of(ranker, nodes[caller].frame)->as_parent;

        /* A symbol is not its own caller. */
        ranker->parents[i] = match && !continues_caller(ranker, i) ? match : ranker->parents[caller];
    }
}

static void add_stacks(struct ranker *ranker)
{
    const struct stack_tree *tree = &ranker->profile->tree;

    for (uint32_t i = ranker->profile->top + 1; i < tree->nodes.len; i++) {
        if (tree->nodes.items[i].tally)
            add_stack(ranker, i, stack_tree_tally(tree, i));
    }
}

void ranking_init(struct ranking *ranking, const struct profile *profile, const struct rank_options *options,
                  const char *const *paths)
{
    struct ranker ranker = {
        ranking,
        profile,
        paths,
        .part_size = sizeof(struct part) + options->keys.len * sizeof(uint32_t),
        .unknown = name_table_intern(profile->names, SLICE("[unknown]")),
    };
    size_t wanted = MIN_OF(name_table_count(profile->names),
                           ranking_needs(options).only_leaves ? LEAF_PARTS_MAX : SIZE_MAX);

    for (ranker.part_count = 1; ranker.part_count < wanted;)
        ranker.part_count *= 2;

    *ranking =
        (struct ranking){ options, profile->names, profile_first_event(profile), profile_total(profile) };
    ranker.parts = mapped_resize(NULL, 0, ranker.part_count * ranker.part_size);
    if (rank_keys_have(&options->keys, RANK_PARENT))
        find_parents(&ranker);
    if (rank_keys_have(&options->keys, RANK_TIME))
        add_by_time(&ranker);
    else
        add_stacks(&ranker);
    mapped_resize(ranker.parts, ranker.part_count * ranker.part_size, 0);
    key_set_trim(&ranking->cells);
    key_set_trim(&ranking->lines);
    sort_and_limit(&ranker);
    free(ranker.parents);
    vector_deinit(&ranker.times);
    vector_deinit(&ranker.last_stacks);
    buffer_deinit(&ranker.line);
}

void ranking_deinit(struct ranking *ranking)
{
    vector_deinit(&ranking->rows);
    mapped_vector_deinit(&ranking->sums);
    vector_deinit(&ranking->with_children);
    key_set_deinit(&ranking->cells);
    key_set_deinit(&ranking->lines);
}
