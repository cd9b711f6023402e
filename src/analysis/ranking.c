#include "analysis/ranking.h"

#include <inttypes.h>

#include "base/decimal.h"

const char *const rank_key_names[] = { "pid",    "tid",     "cpu",     "comm",   "input", "dso",
                                       "symbol", "srcline", "srcfile", "parent", "time",  NULL };

/* The cells of a row that come from one frame, or from one set of labels. */
struct part {
    uint32_t cells[RANK_KEY_COUNT];
    uint32_t id; /* the same for all that give the same cells */
    bool is_root, continues_caller;
    uint32_t as_parent; /* its symbol, if --parent matches it */
};

struct ranker {
    struct ranking *ranking;
    const struct profile *profile;
    const char *const *paths;
    uint32_t *part_indexes; /* by the id of a frame or of labels, plus 1 */
    VECTOR(struct part) parts;
    uint32_t *parents;   /* by node: the symbol of the nearest matching caller */
    struct id_map cells; /* from a part's id and its next cell to the id with that cell */
    struct id_map pairs, rows;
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

static void read_frame(struct ranker *ranker, const struct frame *frame, uint32_t *values)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    const struct name_table *names = ranker->ranking->names;
    struct slice symbol = name_table_get(names, frame->function ? frame->function : frame->name);
    struct slice module = name_table_get(names, frame->module);
    /* An offset counts from the symbol in the binary, whatever the function is renamed to. */
    struct slice holder = frame->code.symbol ? name_table_get(names, frame->code.symbol) : symbol;

    slice_cut_suffix(&module, " (deleted)");
    module = slice_base_name(module);
    if (frame->source)
        buffer_append(&line, source_cell(ranker, frame->source));
    else if (frame->flags & FRAME_HAS_OFFSET)
        buffer_printf(&line, "%.*s+%" PRIu64, SLICE_ARGS(holder), frame->code.offset);
    else if (frame->code.frame_count)
        buffer_printf(&line, "%.*s[%" PRIx64 "]", SLICE_ARGS(module.len ? module : holder),
                      frame->code.address);
    values[RANK_DSO] = cell_from(ranker, module);
    values[RANK_SYMBOL] = cell_from(ranker, symbol);
    values[RANK_SRCFILE] = cell_from(ranker, source_cell(ranker, frame->file));
    values[RANK_SRCLINE] = line.len ? cell_from(ranker, buffer_slice(&line)) : values[RANK_SYMBOL];
}

static struct part make_part(struct ranker *ranker, uint32_t id)
{
    const struct rank_options *options = ranker->ranking->options;
    const struct name_table *names = ranker->ranking->names;
    struct frame frame = frame_get(names, id);
    uint32_t values[RANK_KEY_COUNT] = { 0 };
    struct part part = { .is_root = frame.kind == FRAME_ROOT,
                         .continues_caller = frame.flags & FRAME_CONTINUES_FUNCTION };

    if (name_table_type(names, id) == ID_LABELS) {
        read_labels(ranker, labels_get(names, id), values);
    } else if (!part.is_root) {
        read_frame(ranker, &frame, values);
        if (regex_vector_matches(&options->parents, name_table_get(names, values[RANK_SYMBOL])))
            part.as_parent = values[RANK_SYMBOL];
    }
    for (size_t i = 0; i < options->keys.len; i++) {
        part.cells[i] = values[options->keys.items[i]];
        if (part.cells[i])
            part.id = id_map_intern(&ranker->cells, (uint64_t)part.id << 32 | part.cells[i],
                                    (uint32_t)ranker->cells.len + 1);
    }
    return part;
}

/* Valid until the next call. */
static const struct part *part_of(struct ranker *ranker, uint32_t name)
{
    if (!ranker->part_indexes[name]) {
        struct part part = make_part(ranker, name);

        vector_push(&ranker->parts, part);
        ranker->part_indexes[name] = (uint32_t)ranker->parts.len;
    }
    return &ranker->parts.items[ranker->part_indexes[name] - 1];
}

static struct rank_row *row_of(struct ranker *ranker, const struct part *labels, uint32_t function,
                               uint32_t parent)
{
    struct ranking *ranking = ranker->ranking;
    const struct rank_keys *keys = &ranking->options->keys;
    const struct part *part = part_of(ranker, function);
    uint32_t pair =
        id_map_intern(&ranker->pairs, (uint64_t)part->id << 32 | parent, (uint32_t)ranker->pairs.len + 1);
    uint32_t index =
        id_map_intern(&ranker->rows, (uint64_t)pair << 32 | labels->id, (uint32_t)ranking->rows.len + 1);

    if (index > ranking->rows.len) {
        struct rank_row row = { .time = ranker->time };

        for (size_t i = 0; i < keys->len; i++)
            row.cells[i] = keys->items[i] == RANK_PARENT ? parent : labels->cells[i] | part->cells[i];
        vector_push(&ranking->rows, row);
    }
    return &ranking->rows.items[index - 1];
}

static void add_to_children(struct rank_row *row, uint64_t stack, uint64_t weight)
{
    row->with_children += row->last_stack == stack ? 0 : weight;
    row->last_stack = stack;
}

/* Whether the node and its caller are parts of one symbol, as in a JIT's `f->g`. The flag alone does not
 * tell, since --hide may have removed the part before it. */
static bool continues_caller(struct ranker *ranker, uint32_t node)
{
    const struct profile *profile = ranker->profile;
    const struct stack_node *nodes = profile->tree.nodes.items;
    uint32_t caller = nodes[node].parent;

    return caller != profile->top && part_of(ranker, nodes[node].frame)->continues_caller &&
           frame_get(profile->names, nodes[node].frame).function ==
               frame_get(profile->names, nodes[caller].frame).function;
}

static void add_time_cell(struct ranker *ranker, struct part *labels)
{
    const struct rank_keys *keys = &ranker->ranking->options->keys;

    for (size_t i = 0; i < keys->len; i++)
        labels->cells[i] = keys->items[i] == RANK_TIME ? ranker->time_cell : labels->cells[i];
    labels->id = id_map_intern(&ranker->cells, (uint64_t)labels->id << 32 | ranker->time_cell,
                               (uint32_t)ranker->cells.len + 1);
}

static void add_stack(struct ranker *ranker, uint32_t stack, const struct tally *tally)
{
    const struct stack_node *nodes = ranker->profile->tree.nodes.items;
    bool has_labels = name_table_type(ranker->ranking->names, nodes[stack].frame) == ID_LABELS;
    struct part labels = has_labels ? *part_of(ranker, nodes[stack].frame) : (struct part){ 0 };
    uint32_t leaf = has_labels ? nodes[stack].parent : stack, top = ranker->profile->top;
    bool has_leaf = leaf != top && !part_of(ranker, nodes[leaf].frame)->is_root;
    uint64_t number = ++ranker->stacks_added;

    if (ranker->time_cell)
        add_time_cell(ranker, &labels);

    struct rank_row *row =
        row_of(ranker, &labels, has_leaf ? nodes[leaf].frame : ranker->unknown, ranker->parents[leaf]);

    row->own.weight += tally->weight;
    row->own.samples += tally->samples;
    add_to_children(row, number, tally->weight);
    for (uint32_t node = leaf; ranker->ranking->options->has_children && node != top;
         node = nodes[node].parent) {
        if (!part_of(ranker, nodes[node].frame)->is_root)
            add_to_children(row_of(ranker, &labels, nodes[node].frame, ranker->parents[node]), number,
                            tally->weight);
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

    ranker->time = time - time % bucket;
    buffer_printf(&text, "%" PRIu64 ".%09" PRIu64, (uint64_t)(ranker->time / NANOSECONDS_PER_SECOND),
                  (uint64_t)(ranker->time % NANOSECONDS_PER_SECOND));
    for (; bucket % 10 == 0 && slice_last(buffer_slice(&text)) != '.'; bucket /= 10)
        text.len--;
    text.len -= slice_last(buffer_slice(&text)) == '.';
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

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = context;
    const struct rank_row *a = left, *b = right;
    int order = ORDER_OF(b->with_children, a->with_children);

    if (!order)
        order = ORDER_OF(a->time, b->time);
    for (size_t i = 0; !order && i < ranking->options->keys.len; i++)
        order = slice_compare(name_table_get(ranking->names, a->cells[i]),
                              name_table_get(ranking->names, b->cells[i]));
    return order;
}

static int compare_times(const void *left, const void *right, void *context)
{
    const struct rank_row *a = left, *b = right;

    return a->time != b->time ? ORDER_OF(a->time, b->time) : compare_rows(left, right, context);
}

static void sort_and_limit(struct ranking *ranking)
{
    const struct rank_options *options = ranking->options;

    if (ranking->rows.len)
        qsort_r(ranking->rows.items, ranking->rows.len, sizeof(struct rank_row), compare_rows, ranking);
    if (options->limit)
        ranking->rows.len = MIN_OF(ranking->rows.len, options->limit);
    while (ranking->rows.len &&
           ranking_percent(ranking, vector_last(&ranking->rows)->with_children) < options->percent_limit)
        ranking->rows.len--;
    if (ranking->rows.len && rank_keys_have(&options->keys, RANK_TIME))
        qsort_r(ranking->rows.items, ranking->rows.len, sizeof(struct rank_row), compare_times, ranking);
}

void ranking_init(struct ranking *ranking, const struct profile *profile, const struct rank_options *options,
                  const char *const *paths)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    uint32_t unknown = name_table_intern(profile->names, SLICE("[unknown]"));
    bool is_by_time = rank_keys_have(&options->keys, RANK_TIME);
    struct ranker ranker = {
        ranking,
        profile,
        paths,
        .part_indexes = memory_zeroed(name_table_count(profile->names), sizeof(uint32_t)),
        .parents = memory_zeroed(profile->tree.nodes.len, sizeof(uint32_t)),
        .unknown = unknown,
    };

    *ranking =
        (struct ranking){ options, profile->names, profile_first_event(profile), profile_total(profile) };
    ranker.parents[profile->top] = name_table_intern(profile->names, SLICE("[other]"));
    for (uint32_t i = profile->top + 1; i < profile->tree.nodes.len; i++) {
        uint32_t caller = nodes[i].parent;
        uint32_t matching =
            caller == profile->top ? NAME_NONE : part_of(&ranker, nodes[caller].frame)->as_parent;

        /* A symbol is not its own caller. */
        if (matching && continues_caller(&ranker, i))
            matching = NAME_NONE;
        ranker.parents[i] = matching ? matching : ranker.parents[caller];
        if (nodes[i].tally && !is_by_time)
            add_stack(&ranker, i, stack_tree_tally(&profile->tree, i));
    }
    if (is_by_time)
        add_by_time(&ranker);
    sort_and_limit(ranking);
    free(ranker.part_indexes);
    free(ranker.parents);
    vector_deinit(&ranker.parts);
    id_map_deinit(&ranker.cells);
    id_map_deinit(&ranker.pairs);
    id_map_deinit(&ranker.rows);
}

void ranking_deinit(struct ranking *ranking)
{
    vector_deinit(&ranking->rows);
}
