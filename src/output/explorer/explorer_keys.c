#include "output/explorer/explorer_keys.h"

#include "output/numbered_names.h"
#include "profile/labels.h"

struct value_order {
    const struct name_table *names;
    int (*compare)(struct slice a, struct slice b);
};

static uint32_t key_id(struct name_table *names, const char *key)
{
    return key ? name_table_intern(names, slice_from_string(key)) : NAME_NONE;
}

static uint32_t value_of(const struct name_table *names, struct labels labels, uint32_t key)
{
    uint32_t value = labels_find(names, labels.others, key);

    return !value && slice_is(name_table_get(names, key), "comm") ? labels.comm : value;
}

struct error *explorer_keys_take(keyed_row_vector *rows, struct profile *profile,
                                 const struct explorer_options *options)
{
    struct stack_tree *tree = &profile->tree;
    uint32_t over = key_id(profile->names, options->over), by = key_id(profile->names, options->by);

    for (uint32_t node = profile->top + 1; node < tree->nodes.len; node++) {
        struct stack_node *end = &tree->nodes.items[node];

        if (!end->tally)
            continue;

        struct tally tally = *stack_tree_tally(tree, node);
        struct labels labels = labels_get(profile->names, end->frame);
        vector_push(rows, (struct keyed_row){ value_of(profile->names, labels, over),
                                              value_of(profile->names, labels, by), end->parent, tally.weight,
                                              tally.samples });
        if (over && !vector_last(rows)->over)
            return error_create(ERROR_FAILED, "some samples have no '%s'; leave them out with --where '%s!='",
                                options->over, options->over);
        end->tally = 0;
        stack_tree_add(tree, end->parent, tally);
    }
    return NULL;
}

static int compare_values(const void *left, const void *right, void *context)
{
    const struct value_order *order = context;
    struct slice a = name_table_get(order->names, *(const uint32_t *)left),
                 b = name_table_get(order->names, *(const uint32_t *)right);
    int result = order->compare(a, b);

    return result ? result : slice_compare(a, b);
}

/* Numbers the values in their order. Those that compare as equal become one, as no condition parts them. */
static void put_values(struct numbered_names *values, struct value_order order, struct buffer *column)
{
    struct slice last = { 0 };
    uint32_t count = 0;

    if (values->ids.len)
        qsort_r(values->ids.items, values->ids.len, sizeof(uint32_t), compare_values, &order);
    vector_for_each (id, &values->ids) {
        struct slice value = name_table_get(order.names, *id);

        if (!count || order.compare(last, value)) {
            column_put_text(column, last = value);
            count++;
        }
        values->numbers[*id] = count;
    }
}

static int compare_rows(const void *left, const void *right)
{
    const struct keyed_row *a = left, *b = right;

    if (a->over != b->over)
        return ORDER_OF(a->over, b->over);
    return a->by != b->by ? ORDER_OF(a->by, b->by) : ORDER_OF(a->node, b->node);
}

/* Each row's node becomes its leaf. */
static void number_rows(keyed_row_vector *rows, const struct name_table *names,
                        const struct explorer_tree *tree, const struct explorer_options *options,
                        struct columns *columns)
{
    CLEANUP(numbered_names_deinit) struct numbered_names over;
    CLEANUP(numbered_names_deinit) struct numbered_names by;

    numbered_names_init(&over, names);
    numbered_names_init(&by, names);
    vector_for_each (row, rows) {
        numbered_names_use(&over, row->over);
        numbered_names_use(&by, row->by);
    }
    put_values(&over, (struct value_order){ names, options->compare_values },
               &columns->of[COLUMN_OVER_VALUES]);
    put_values(&by, (struct value_order){ names, slice_compare }, &columns->of[COLUMN_BY_VALUES]);
    vector_for_each (row, rows) {
        row->over = numbered_names_use(&over, row->over);
        row->by = numbered_names_use(&by, row->by);
        row->node = tree->leaf_of[row->node];
    }
}

void explorer_keys_put(keyed_row_vector *rows, const struct profile *profile,
                       const struct explorer_tree *tree, const struct explorer_options *options,
                       struct columns *columns)
{
    uint32_t last_over = 0;

    number_rows(rows, profile->names, tree, options, columns);
    vector_sort(rows, compare_rows);
    for (size_t i = 0; i < rows->len;) {
        struct keyed_row sum = rows->items[i++];

        for (; i < rows->len && !compare_rows(&sum, &rows->items[i]); i++) {
            sum.weight += rows->items[i].weight;
            sum.samples += rows->items[i].samples;
        }
        column_put(&columns->of[COLUMN_LEAVES], sum.node);
        column_put(&columns->of[COLUMN_WEIGHTS], sum.weight);
        column_put(&columns->of[COLUMN_COUNTS], sum.samples);
        column_put(&columns->of[COLUMN_LANES], sum.by);
        column_put(&columns->of[COLUMN_TICK_STEPS], sum.over - last_over);
        last_over = sum.over;
    }
}
