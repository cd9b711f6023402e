#include "analysis/ranking.h"

#include "profile/detailed_name.h"

const char *const rank_key_names[] = { "pid",    "tid",     "cpu",     "comm",   "input", "dso",
                                       "symbol", "srcline", "srcfile", "parent", NULL };

/* What one name gives a row: the cells of a function or of an origin. */
struct part {
    uint32_t cells[RANK_KEY_COUNT];
    uint32_t id; /* the same for names that give the same cells */
    bool is_root;
    uint32_t as_parent; /* its symbol, if --parent matches it */
};

struct ranker {
    struct ranking *ranking;
    const struct profile *profile;
    const char *const *paths;
    uint32_t *part_indexes; /* by name, plus 1 */
    VECTOR(struct part) parts;
    uint32_t *parents; /* by node: the symbol of the nearest matching caller */
    struct id_map pairs, rows;
};

bool rank_keys_have(const struct rank_keys *keys, enum rank_key key)
{
    for (size_t i = 0; i < keys->len; i++) {
        if (keys->items[i] == key)
            return true;
    }
    return false;
}

static uint32_t cell_from(struct ranker *ranker, struct slice text)
{
    return name_table_intern(ranker->ranking->names, text.len ? text : SLICE("[unknown]"));
}

static void read_origin(struct ranker *ranker, struct slice bytes, uint32_t *values)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct origin origin;

    memcpy(&origin, bytes.data, sizeof(origin));

    const int32_t numbers[] = { [RANK_PID] = origin.pid, [RANK_TID] = origin.tid, [RANK_CPU] = origin.cpu };
    for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
        text.len = 0;
        buffer_printf(&text, "%d", numbers[i]);
        values[i] = cell_from(ranker, buffer_slice(&text));
    }
    values[RANK_COMM] = cell_from(ranker, name_table_get(ranker->ranking->names, origin.comm));
    values[RANK_INPUT] = cell_from(ranker, slice_from_string(ranker->paths[origin.input]));
}

static struct part make_part(struct ranker *ranker, struct slice name)
{
    const struct rank_options *options = ranker->ranking->options;
    uint32_t values[RANK_KEY_COUNT] = { 0 };
    struct function_details details;
    struct part part = { 0 };

    if (slice_cut_prefix(&name, ORIGIN_PREFIX)) {
        read_origin(ranker, name, values);
    } else if (detailed_name_read(name, &details)) {
        values[RANK_DSO] = cell_from(ranker, details.dso);
        values[RANK_SYMBOL] = cell_from(ranker, details.symbol);
        values[RANK_SRCFILE] = cell_from(ranker, details.file);
        values[RANK_SRCLINE] = cell_from(ranker, details.line.len ? details.line : details.symbol);
        part.as_parent =
            regex_vector_matches(&options->parents, details.symbol) ? values[RANK_SYMBOL] : NAME_NONE;
    } else {
        part.is_root = true;
    }
    for (size_t i = 0; i < options->keys.len; i++)
        part.cells[i] = values[options->keys.items[i]];
    part.id = name_table_intern(ranker->ranking->names,
                                (struct slice){ (const char *)part.cells, sizeof(part.cells) });
    return part;
}

/* Valid until the next call. */
static const struct part *part_of(struct ranker *ranker, uint32_t name)
{
    if (!ranker->part_indexes[name]) {
        struct part part = make_part(ranker, name_table_get(ranker->ranking->names, name));

        vector_push(&ranker->parts, part);
        ranker->part_indexes[name] = (uint32_t)ranker->parts.len;
    }
    return &ranker->parts.items[ranker->part_indexes[name] - 1];
}

static struct rank_row *row_of(struct ranker *ranker, const struct part *origin, uint32_t function,
                               uint32_t parent)
{
    struct ranking *ranking = ranker->ranking;
    const struct rank_keys *keys = &ranking->options->keys;
    const struct part *part = part_of(ranker, function);
    uint32_t pair =
        id_map_intern(&ranker->pairs, (uint64_t)part->id << 32 | parent, (uint32_t)ranker->pairs.len + 1);
    uint32_t index =
        id_map_intern(&ranker->rows, (uint64_t)pair << 32 | origin->id, (uint32_t)ranking->rows.len + 1);

    if (index > ranking->rows.len) {
        struct rank_row row = { 0 };

        for (size_t i = 0; i < keys->len; i++)
            row.cells[i] = keys->items[i] == RANK_PARENT ? parent : origin->cells[i] | part->cells[i];
        vector_push(&ranking->rows, row);
    }
    return &ranking->rows.items[index - 1];
}

static void add_to_children(struct rank_row *row, uint32_t stack, uint64_t weight)
{
    row->with_children += row->last_stack == stack ? 0 : weight;
    row->last_stack = stack;
}

/* `stack` is the node of an origin. */
static void add_stack(struct ranker *ranker, uint32_t stack, uint32_t unknown)
{
    const struct stack_node *nodes = ranker->profile->tree.nodes.items;
    const struct tally *tally = stack_tree_tally(&ranker->profile->tree, stack);
    struct part origin = *part_of(ranker, nodes[stack].frame);
    uint32_t leaf = nodes[stack].parent, top = ranker->profile->top;
    bool has_leaf = leaf != top && !part_of(ranker, nodes[leaf].frame)->is_root;
    struct rank_row *row =
        row_of(ranker, &origin, has_leaf ? nodes[leaf].frame : unknown, ranker->parents[leaf]);

    row->own.weight += tally->weight;
    row->own.samples += tally->samples;
    add_to_children(row, stack, tally->weight);
    for (uint32_t node = leaf; ranker->ranking->options->has_children && node != top;
         node = nodes[node].parent) {
        if (!part_of(ranker, nodes[node].frame)->is_root)
            add_to_children(row_of(ranker, &origin, nodes[node].frame, ranker->parents[node]), stack,
                            tally->weight);
    }
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const struct ranking *ranking = context;
    const struct rank_row *a = left, *b = right;
    int order = ORDER_OF(b->with_children, a->with_children);

    for (size_t i = 0; !order && i < ranking->options->keys.len; i++)
        order = slice_compare(name_table_get(ranking->names, a->cells[i]),
                              name_table_get(ranking->names, b->cells[i]));
    return order;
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
}

void ranking_init(struct ranking *ranking, const struct profile *profile, const struct rank_options *options,
                  const char *const *paths)
{
    const struct stack_node *nodes = profile->tree.nodes.items;
    uint32_t unknown = name_table_intern(profile->names, SLICE("[unknown]"));
    struct ranker ranker = {
        ranking,
        profile,
        paths,
        .part_indexes = memory_zeroed(name_table_count(profile->names), sizeof(uint32_t)),
        .parents = memory_zeroed(profile->tree.nodes.len, sizeof(uint32_t)),
    };

    *ranking = (struct ranking){ options, profile->names, .total = profile_total(profile) };
    vector_for_each (event, &profile->events.events)
        ranking->event = event->is_chosen && !ranking->event ? event->name : ranking->event;
    ranker.parents[profile->top] = name_table_intern(profile->names, SLICE("[other]"));
    for (uint32_t i = profile->top + 1; i < profile->tree.nodes.len; i++) {
        uint32_t caller = nodes[i].parent;
        uint32_t matching =
            caller == profile->top ? NAME_NONE : part_of(&ranker, nodes[caller].frame)->as_parent;

        ranker.parents[i] = matching ? matching : ranker.parents[caller];
        if (nodes[i].tally)
            add_stack(&ranker, i, unknown);
    }
    sort_and_limit(ranking);
    free(ranker.part_indexes);
    free(ranker.parents);
    vector_deinit(&ranker.parts);
    id_map_deinit(&ranker.pairs);
    id_map_deinit(&ranker.rows);
}

void ranking_deinit(struct ranking *ranking)
{
    vector_deinit(&ranking->rows);
}
