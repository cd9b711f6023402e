#include "store/history/history.h"

#include <math.h>

#include "store/coding.h"
#include "store/history/file_sums.h"

/* Shares are summed as whole numbers, so that the order of the files makes no difference. */
#define WHOLE_SHARE 0x1p32
#define PAIR_SIZE_MAX 15

/* See guess_sample_weight(). */
#define RARE_PART 0.01
#define FEWEST_RARE_FUNCTIONS 3
#define FEWEST_SAMPLES_ASSUMED 200
#define LEAST_PERIOD 1000

void history_deinit(struct history *history)
{
    vector_for_each (function, &history->functions)
        buffer_deinit(&function->coded);
    vector_deinit(&history->functions);
    grid_deinit(&history->grid);
    free(history->focused);
    vector_deinit(&history->file_cells);
    vector_deinit(&history->indexes);
    free(history->weights_without_unit);
}

static void unload_all(struct history *history)
{
    vector_for_each (function, &history->functions) {
        buffer_deinit(&function->coded);
        function->is_loaded = false;
    }
    history->memory = 0;
}

static inline size_t put_number(char *out, uint64_t number)
{
    size_t len = 0;

    for (; number >= 0x80; number >>= 7)
        out[len++] = (char)(number | 0x80);
    out[len++] = (char)number;
    return len;
}

/* It grows by less than a buffer does by itself, as there are many. */
static void make_room(struct history *history, struct buffer *coded, size_t capacity)
{
    history->memory += capacity - coded->capacity;
    coded->data = memory_resize(coded->data, capacity, 1);
    coded->capacity = capacity;
}

/* Returns how many bytes the pair takes, whether it is kept or not. Files mostly come in their order. */
static inline size_t append_pair(struct history *history, struct history_function *function, uint32_t file,
                                 uint64_t weight)
{
    struct buffer *coded = &function->coded;
    char unkept[PAIR_SIZE_MAX];

    if (function->is_loaded && coded->capacity - coded->len < PAIR_SIZE_MAX)
        make_room(history, coded, coded->capacity + coded->capacity / 4 + 2 * PAIR_SIZE_MAX);

    char *out = function->is_loaded ? coded->data + coded->len : unkept;
    size_t len = put_number(out, (uint32_t)(file - function->last_file));
    len += put_number(out + len, weight);
    coded->len += function->is_loaded ? len : 0;
    function->last_file = file;
    return len;
}

struct first_reading {
    struct history *history;
    bool has_overflowed;
};

static __attribute__((noinline)) void add_function(const struct first_reading *reading, uint32_t name)
{
    struct history *history = reading->history;

    while (history->indexes.len <= name)
        vector_push(&history->indexes, 0);
    vector_push(&history->functions,
                (struct history_function){
                    name, regex_vector_matches(history->focus, name_table_get(history->visit.names, name)),
                    .is_loaded = !reading->has_overflowed });
    history->indexes.items[name] = (uint32_t)history->functions.len;
}

static void add_file(void *context, size_t file, const struct repetition *sums, bool counts_samples)
{
    struct first_reading *reading = context;
    struct history *history = reading->history;
    uint32_t cell = history->file_cells.items[file];
    double per_weight = WHOLE_SHARE / (double)sums->total.weight;

    history->file_count++;
    amount_add(&history->total, sums->total);
    history->grid.cells.items[cell].weight += sums->total.weight;
    if (counts_samples)
        history->grid.cells.items[cell].samples += (double)sums->total.samples;
    else
        history->weights_without_unit[cell] += sums->total.weight;
    vector_for_each (amounts, &sums->functions) {
        if (!amounts->own.weight)
            continue;
        if (UNLIKELY(amounts->name >= history->indexes.len || !history->indexes.items[amounts->name]))
            add_function(reading, amounts->name);

        struct history_function *function = history_find(history, amounts->name);
        function->coded_size += append_pair(history, function, (uint32_t)file, amounts->own.weight);
        function->share_sum += (uint64_t)(int64_t)((double)amounts->own.weight * per_weight);
        if (!counts_samples)
            amount_add(&function->without_unit, (struct amount){ amounts->own.weight, 1 });
        if (function->is_focused)
            amount_add(&history->focused[cell], amounts->own);
    }
    if (history->memory > history->memory_limit) {
        unload_all(history);
        reading->has_overflowed = true;
    }
}

static int compare_weights(const void *left, const void *right)
{
    return ORDER_OF(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Folded text does not tell what a sample weighs, but a function that few files have is mostly one sample.
 * Weights that are too small for periods are taken for counts. */
static double guess_sample_weight(const struct history *history)
{
    VECTOR(uint64_t) rare = { 0 };
    double weight = 1, files = (double)history->file_count;

    vector_for_each (function, &history->functions) {
        struct amount sum = function->without_unit;

        if (sum.samples && (double)sum.samples <= fmax(RARE_PART * files, 1))
            vector_push(&rare, sum.weight / sum.samples);
    }
    vector_sort(&rare, compare_weights);

    size_t middle = rare.len / 2;
    if (rare.len >= FEWEST_RARE_FUNCTIONS)
        weight =
            fmin((double)rare.items[middle], (double)history->total.weight / files / FEWEST_SAMPLES_ASSUMED);
    vector_deinit(&rare);
    return weight >= LEAST_PERIOD ? weight : 1;
}

struct error *history_read(struct history *history)
{
    struct first_reading reading = { history };
    struct grid *grid = &history->grid;

    axes_arrange(history->axes, history->selection, history->visit.names, grid, &history->file_cells);
    history->focused = memory_zeroed(grid->cells.len, sizeof(*history->focused));
    history->weights_without_unit = memory_zeroed(grid->cells.len, sizeof(*history->weights_without_unit));

    struct error *error =
        file_sums_visit(history->selection, history->visit, &(struct file_summing){ add_file, &reading });
    double sample_weight = guess_sample_weight(history);

    for (size_t i = 0; i < grid->cells.len; i++) {
        struct cell *cell = &grid->cells.items[i];

        cell->samples =
            fmax(cell->samples + (double)history->weights_without_unit[i] / sample_weight, cell->weight > 0);
    }
    vector_for_each (function, &history->functions)
        function->mean = (double)function->share_sum / WHOLE_SHARE / (double)history->file_count;
    return error ? error : regex_vector_check(history->focus);
}

static void add_file_again(void *context, size_t file, const struct repetition *sums, bool counts_samples)
{
    struct history *history = context;

    vector_for_each (amounts, &sums->functions) {
        bool is_known = amounts->own.weight && amounts->name < history->indexes.len &&
                        history->indexes.items[amounts->name];

        if (is_known && history_find(history, amounts->name)->is_loaded)
            append_pair(history, history_find(history, amounts->name), (uint32_t)file, amounts->own.weight);
    }
}

struct error *history_load(struct history *history, const uint32_t *names, size_t count, size_t *loaded)
{
    for (*loaded = 0; *loaded < count && history_find(history, names[*loaded])->is_loaded;)
        ++*loaded;
    if (*loaded)
        return NULL;
    unload_all(history);
    for (; *loaded < count; ++*loaded) {
        struct history_function *function = history_find(history, names[*loaded]);
        /* The files may come in another order this time. */
        size_t size = function->coded_size + function->coded_size / 16 + 2 * PAIR_SIZE_MAX;

        if (*loaded && history->memory + size > history->memory_limit)
            break;
        make_room(history, &function->coded, size);
        function->is_loaded = true;
        function->last_file = 0;
    }
    return file_sums_visit(history->selection, history->visit,
                           &(struct file_summing){ add_file_again, history });
}

void history_get_column(const struct history *history, uint32_t name, column_vector *column)
{
    struct bytes coded = { buffer_slice(&history_find(history, name)->coded) };
    uint32_t file = 0;

    column->len = 0;
    while (coded.rest.len) {
        file += (uint32_t)coding_take_number(&coded);
        vector_push(column,
                    (struct column_entry){ history->file_cells.items[file], coding_take_number(&coded) });
    }
}
