#include "analysis/verdict/series.h"

#include <math.h>

#include "analysis/verdict/pool.h"

/* So many functions must come and go before their weights are taken for those of single samples. */
#define FEWEST_RARE_FUNCTIONS 3
#define FEWEST_SAMPLES_ASSUMED 200

static int compare_names(const void *left, const void *right, void *names)
{
    return slice_compare(name_table_get(names, *(const uint32_t *)left),
                         name_table_get(names, *(const uint32_t *)right));
}

static void list_functions(struct series_table *table, const struct name_table *names)
{
    id_vector found = { 0 };

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        vector_for_each (repetition, &table->sides[side].list) {
            vector_for_each (function, &repetition->functions) {
                if (!table->indexes[function->name]++)
                    vector_push(&found, function->name);
            }
        }

        const struct pool *pool = table->sides[side].pool;
        for (size_t i = 0; pool && i < pool->functions.len; i++) {
            if (!table->indexes[pool->functions.items[i].name]++)
                vector_push(&found, pool->functions.items[i].name);
        }
    }
    if (found.len)
        qsort_r(found.items, found.len, sizeof(*found.items), compare_names, (void *)names);
    vector_reserve(&table->functions, found.len);
    vector_for_each (name, &found) {
        table->indexes[*name] = (uint32_t)table->functions.len;
        vector_push(&table->functions, (struct function_series){ *name });
    }
    vector_deinit(&found);
}

static void add_value(struct series *series, enum side side, struct amount amount, uint64_t total)
{
    if (!amount.weight)
        return;
    moments_add(&series->on[SCALE_WEIGHT][side], (double)amount.weight);
    moments_add(&series->on[SCALE_SHARE][side], percent_of(amount.weight, total));
    series->samples += (double)amount.samples;
}

static void set_values(struct series *series, enum side side, const struct pooled *values)
{
    series->on[SCALE_WEIGHT][side] = pooled_weights(values);
    series->on[SCALE_SHARE][side] = pooled_shares(values);
    series->samples += (double)values->samples;
}

static void add_pool(struct series_table *table, enum side side, const struct pool *pool)
{
    set_values(&table->total, side, &pool->total);
    vector_for_each (function, &pool->functions) {
        struct function_series *series = series_table_find(table, function->name);

        series->total.has_callees |= function->total.weights.values != function->own.weights.values;
        set_values(&series->own, side, &function->own);
        set_values(&series->total, side, &function->total);
    }
}

static int compare_reals(const void *left, const void *right)
{
    return ORDER_OF(*(const double *)left, *(const double *)right);
}

/* Folded text does not tell what a sample weighs, but a function that only some repetitions of a side have
 * is mostly one sample. For before the missing values are filled in. */
static double guess_sample_weight(const struct series_table *table)
{
    VECTOR(double) rare = { 0 };
    double weight = 1;

    vector_for_each (function, &table->functions) {
        for (enum side side = 0; side < SIDE_COUNT; side++) {
            struct moments values = function->own.on[SCALE_WEIGHT][side];

            if (values.count > 0 && values.count < (double)repetitions_count(&table->sides[side]))
                vector_push(&rare, values.mean);
        }
    }
    vector_sort(&rare, compare_reals);
    if (rare.len >= FEWEST_RARE_FUNCTIONS)
        weight =
            fmin(rare.items[rare.len / 2], series_mean(&table->total, SCALE_WEIGHT) / FEWEST_SAMPLES_ASSUMED);
    vector_deinit(&rare);
    return fmax(weight, 1);
}

static double weight_per_sample(const struct series *series)
{
    const struct moments *sides = series->on[SCALE_WEIGHT];

    return series_mean(series, SCALE_WEIGHT) * (sides[SIDE_BEFORE].count + sides[SIDE_AFTER].count) /
           fmax(series->samples, 1);
}

struct gap {
    double own, total;
};

static void add_gap(struct moments *gaps, double *gap)
{
    if (*gap != 0)
        moments_add(gaps, *gap);
    *gap = 0;
}

static void add_pair(struct series_table *table, const struct repetition *const *pair, struct gap *gaps)
{
    moments_add(&table->total.gaps,
                (double)pair[SIDE_AFTER]->total.weight - (double)pair[SIDE_BEFORE]->total.weight);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        vector_for_each (function, &pair[side]->functions) {
            struct gap *gap = &gaps[table->indexes[function->name]];
            double sign = side == SIDE_AFTER ? 1 : -1;

            gap->own += sign * (double)function->own.weight;
            gap->total += sign * (double)function->total.weight;
        }
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        vector_for_each (function, &pair[side]->functions) {
            uint32_t index = table->indexes[function->name];

            add_gap(&table->functions.items[index].own.gaps, &gaps[index].own);
            add_gap(&table->functions.items[index].total.gaps, &gaps[index].total);
        }
    }
}

static void add_gaps(struct series_table *table)
{
    CLEANUP(memory_release) struct gap *gaps = memory_zeroed(table->functions.len + 1, sizeof(*gaps));

    for (size_t i = 0; i < table->sides[SIDE_BEFORE].list.len; i++)
        add_pair(table,
                 (const struct repetition *[]){ &table->sides[SIDE_BEFORE].list.items[i],
                                                &table->sides[SIDE_AFTER].list.items[i] },
                 gaps);
}

/* Only values other than 0 have been added. */
static void fill(const struct series_table *table, struct series *series)
{
    moments_fill(&series->gaps, table->total.gaps.count);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        for (enum scale scale = 0; scale < SCALE_COUNT; scale++)
            moments_fill(&series->on[scale][side], (double)repetitions_count(&table->sides[side]));
    }
}

void series_table_init(struct series_table *table, const struct repetitions *sides,
                       const struct name_table *names, bool counts_samples)
{
    *table =
        (struct series_table){ sides, .indexes = memory_zeroed(name_table_count(names), sizeof(uint32_t)),
                               .counts_samples = counts_samples };
    list_functions(table, names);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        if (sides[side].pool)
            add_pool(table, side, sides[side].pool);
        vector_for_each (repetition, &sides[side].list) {
            add_value(&table->total, side, repetition->total, repetition->total.weight);
            vector_for_each (function, &repetition->functions) {
                struct function_series *series = series_table_find(table, function->name);

                series->total.has_callees |= function->total.weight != function->own.weight;
                add_value(&series->own, side, function->own, repetition->total.weight);
                add_value(&series->total, side, function->total, repetition->total.weight);
            }
        }
    }
    table->sample_weight = counts_samples ? weight_per_sample(&table->total) : guess_sample_weight(table);
    if (!sides[SIDE_BEFORE].pool && sides[SIDE_BEFORE].list.len == sides[SIDE_AFTER].list.len)
        add_gaps(table);
    fill(table, &table->total);
    vector_for_each (function, &table->functions) {
        fill(table, &function->own);
        fill(table, &function->total);
    }
}

void series_table_deinit(struct series_table *table)
{
    vector_deinit(&table->functions);
    free(table->indexes);
}

static struct spread spread_of(const struct series *series, enum scale scale)
{
    return spread_within(series->on[scale][SIDE_BEFORE], series->on[scale][SIDE_AFTER]);
}

void series_table_moderate(const struct series_table *table, struct moderation *moderation)
{
    size_t count = table->functions.len;
    CLEANUP(memory_release) struct variance_point *points = memory_zeroed(count + 1, sizeof(*points));

    for (size_t i = 0; i < count; i++) {
        const struct series *own = &table->functions.items[i].own;

        points[i] =
            (struct variance_point){ series_mean(own, SCALE_SHARE), spread_of(own, SCALE_SHARE).variance };
    }
    moderation_init(moderation, points, count, spread_of(&table->total, SCALE_SHARE).freedom);
}

double series_mean(const struct series *series, enum scale scale)
{
    struct moments before = series->on[scale][SIDE_BEFORE], after = series->on[scale][SIDE_AFTER];

    return (before.mean * before.count + after.mean * after.count) / fmax(before.count + after.count, 1);
}

struct estimate series_change(const struct series *series, enum scale scale,
                              const struct moderation *moderation)
{
    struct spread spread = spread_of(series, scale);

    if (moderation)
        spread = moderation_apply(moderation, series_mean(series, scale), spread);
    return estimate_difference(series->on[scale][SIDE_BEFORE], series->on[scale][SIDE_AFTER], spread);
}

struct estimate series_paired_change(const struct series *series)
{
    struct moments gaps = series->gaps;

    if (gaps.count < 2)
        return (struct estimate){ 0 };
    return (struct estimate){ gaps.mean, sqrt(gaps.squares / (gaps.count - 1) / gaps.count), gaps.count - 1 };
}

double series_sampling_error(const struct series_table *table, const struct series *series, enum scale scale,
                             double most_samples)
{
    double sample = fmax(table->sample_weight, table->counts_samples ? weight_per_sample(series) : 0);
    double if_same = 0, if_changed = 0;

    for (enum side side = 0; side < SIDE_COUNT; side++) {
        struct moments values = series->on[scale][side];
        double means[] = { series_mean(series, scale), values.mean }, step = sample;

        if (scale == SCALE_SHARE) {
            step = fmin(100 * sample / table->total.on[SCALE_WEIGHT][side].mean, 100);
            for (size_t i = 0; i < ARRAY_LEN(means); i++)
                means[i] *= 1 - means[i] / 100;
        }
        if_same += step * fmin(means[0], most_samples * step) / values.count;
        if_changed += step * fmin(means[1], most_samples * step) / values.count;
    }
    return sqrt(fmax(fmax(if_same, if_changed), 0));
}
