#include "store/history/axes.h"

static struct error *refuse_key(const struct folder *folder, const char *option, struct slice name)
{
    const struct layout *layout = &folder->state.facts.layout;
    const char *hint = *layout->pattern ? "" : "; name the parts of the paths with batch --layout";
    CLEANUP(buffer_deinit) struct buffer keys = { 0 };

    keys_describe(&keys, layout);
    if (!name.len)
        return error_create(ERROR_USAGE, "give %s a key of the layout; those of '%s' are %s%s", option,
                            folder->state.folder, buffer_string(&keys), hint);
    return error_create(ERROR_USAGE, "'%s' has no key '%.*s' for %s; its keys are %s%s", folder->state.folder,
                        SLICE_ARGS(name), option, buffer_string(&keys), hint);
}

static struct error *check_list(const struct folder *folder, const char *option, const char *list,
                                struct id_map *seen)
{
    struct slice rest = slice_from_string(list);
    size_t key;

    do {
        struct slice name = slice_trim(slice_take_until(&rest, ','));

        if (!keys_find(&folder->state.facts.layout, name, &key))
            return refuse_key(folder, option, name);
        if (id_map_get(seen, (uint32_t)key))
            return error_create(ERROR_USAGE, "the key '%.*s' is named twice in --over and --by",
                                SLICE_ARGS(name));
        id_map_intern(seen, (uint32_t)key, 1);
    } while (rest.len);
    return NULL;
}

struct error *axes_check(struct axes axes, const struct folder *folder)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    struct error *error = check_list(folder, "--over", axes.over ? axes.over : "", &seen);

    return error || !axes.by ? error : check_list(folder, "--by", axes.by, &seen);
}

static uint32_t value_of(const struct selection *selection, const struct entry *file, const char *list,
                         struct name_table *names, struct buffer *text)
{
    size_t key = 0;

    text->len = 0;
    for (struct slice rest = slice_from_string(list ? list : ""); rest.len;) {
        keys_find(&selection->folder->state.facts.layout, slice_trim(slice_take_until(&rest, ',')), &key);
        buffer_append(text, keys_value(file, key));
        buffer_append_string(text, rest.len ? "/" : "");
    }
    return name_table_intern(names, buffer_slice(text));
}

static int compare_values(const void *left, const void *right, void *names)
{
    struct slice a = name_table_get(names, *(const uint32_t *)left),
                 b = name_table_get(names, *(const uint32_t *)right);
    int order = values_compare(a, b);

    return order ? order : slice_compare(a, b);
}

/* Lists the distinct values in their order, and gives each file the rank of its own. */
static void rank_values(const struct selection *selection, const char *list, struct name_table *names,
                        slice_vector *values, uint32_t *ranks)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(id_map_deinit) struct id_map ranks_by_id = { 0 };
    id_vector distinct = { 0 };

    for (size_t i = 0; i < selection->files.len; i++) {
        ranks[i] = value_of(selection, selection->files.items[i], list, names, &text);
        if (id_map_intern(&ranks_by_id, ranks[i], (uint32_t)distinct.len + 1) > distinct.len)
            vector_push(&distinct, ranks[i]);
    }
    if (distinct.len)
        qsort_r(distinct.items, distinct.len, sizeof(*distinct.items), compare_values, names);
    id_map_clear(&ranks_by_id);
    vector_for_each (id, &distinct) {
        vector_push(values, name_table_get(names, *id));
        id_map_intern(&ranks_by_id, *id, (uint32_t)values->len);
    }
    for (size_t i = 0; i < selection->files.len; i++)
        ranks[i] = id_map_get(&ranks_by_id, ranks[i]) - 1;
    vector_deinit(&distinct);
}

struct placed_file {
    uint32_t place, time, file;
};

static int compare_files(const void *left, const void *right)
{
    const struct placed_file *a = left, *b = right;

    return a->place != b->place ? ORDER_OF(a->place, b->place) : ORDER_OF(a->time, b->time);
}

void axes_arrange(struct axes axes, const struct selection *selection, struct name_table *names,
                  struct grid *grid, id_vector *file_cells)
{
    size_t count = selection->files.len;
    CLEANUP(memory_release) uint32_t *times = memory_zeroed(count, sizeof(*times));
    CLEANUP(memory_release) uint32_t *places = memory_zeroed(count, sizeof(*places));
    CLEANUP(memory_release) struct placed_file *files = memory_zeroed(count, sizeof(*files));

    rank_values(selection, axes.over, names, &grid->times, times);
    rank_values(selection, axes.by, names, &grid->places, places);
    for (uint32_t i = 0; i < count; i++)
        files[i] = (struct placed_file){ places[i], times[i], i };
    qsort(files, count, sizeof(*files), compare_files);
    vector_reserve(file_cells, count);
    file_cells->len = count;
    for (size_t i = 0; i < count; i++) {
        if (!i || compare_files(&files[i - 1], &files[i]))
            vector_push(&grid->cells, (struct cell){ files[i].time, files[i].place });
        file_cells->items[files[i].file] = (uint32_t)grid->cells.len - 1;
    }
    grid_complete(grid);
}

static bool is_no_digit(char c)
{
    return !is_digit(c);
}

static bool differ_in_letters(struct slice a, struct slice b)
{
    while (a.len && b.len) {
        if (!slice_equal(slice_take_while(&a, is_no_digit), slice_take_while(&b, is_no_digit)))
            return true;
        slice_take_while(&a, is_digit);
        slice_take_while(&b, is_digit);
    }
    return false;
}

static bool has_year_last(struct slice value)
{
    size_t lengths[3];

    for (size_t i = 0; i < ARRAY_LEN(lengths); i++) {
        slice_take_while(&value, is_no_digit);
        lengths[i] = slice_take_while(&value, is_digit).len;
    }
    return lengths[0] <= 2 && (lengths[2] == 4 || (lengths[1] == 4 && !lengths[2]));
}

bool axes_doubt_order(const struct grid *grid)
{
    for (size_t i = 1; i < grid->times.len; i++) {
        if (differ_in_letters(grid->times.items[i - 1], grid->times.items[i]) ||
            has_year_last(grid->times.items[i]))
            return true;
    }
    return false;
}
