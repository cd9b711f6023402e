#include "analysis/verdict/pace.h"

#include <float.h>
#include <math.h>

/* A function this many standard errors out of step with the others does not set the pace. */
#define MOST_ERRORS 3
/* Of the profile. A total beyond the second is mostly its own yardstick. */
#define LEAST_PACE_SHARE 0.1
#define MOST_PACED_TOTAL 0.5
/* A slope of 1 is in proportion to the pace. Code that waits on its own results hardly feels a busy
 * neighbour, and code that needs the caches feels it most. */
#define USUAL_SLOPE 1
#define SLOPE_DEVIATION 0.5

struct growth {
    double factor, votes;
};

static int compare_growth(const void *left, const void *right)
{
    const struct growth *a = left, *b = right;

    return a->factor != b->factor ? ORDER_OF(a->factor, b->factor) : ORDER_OF(a->votes, b->votes);
}

/* The median factor by which own shares grew. Votes go by the root of the share, so that many light functions
 * outvote one heavy one that has changed. */
static double usual_growth(const struct series_table *table)
{
    VECTOR(struct growth) growths = { 0 };
    double votes = 0, factor = 1;

    vector_for_each (function, &table->functions) {
        double before = function->own.on[SCALE_SHARE][SIDE_BEFORE].mean;
        double after = function->own.on[SCALE_SHARE][SIDE_AFTER].mean;

        if (before > 0 && after > 0) {
            vector_push(&growths, (struct growth){ after / before, sqrt(fmin(before, after)) });
            votes += vector_last(&growths)->votes;
        }
    }
    vector_sort(&growths, compare_growth);
    votes /= 2;
    for (size_t i = 0; i < growths.len && votes > 0; i++) {
        factor = growths.items[i].factor;
        votes -= growths.items[i].votes;
    }
    vector_deinit(&growths);
    return factor;
}

static void find_steady_functions(const struct series_table *table, bool *is_steady)
{
    CLEANUP(moderation_deinit) struct moderation moderation;
    double growth = usual_growth(table);

    series_table_moderate(table, &moderation);
    for (size_t i = 0; i < table->functions.len; i++) {
        const struct series *own = &table->functions.items[i].own;
        const struct moments *shares = own->on[SCALE_SHARE];
        double error = fmax(series_change(own, SCALE_SHARE, &moderation).error,
                            series_sampling_error(table, own, SCALE_SHARE, 1));

        is_steady[i] =
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a flag for each function */
            fabs(shares[SIDE_AFTER].mean - growth * shares[SIDE_BEFORE].mean) <= MOST_ERRORS * error;
    }
}

static double steady_weight(const struct series_table *table, const bool *is_steady,
                            const struct repetition *repetition)
{
    uint64_t weight = 0;

    vector_for_each (amounts, &repetition->functions)
        weight += is_steady[table->indexes[amounts->name]] ? amounts->own.weight : 0;
    return (double)weight;
}

/* A function's pace is the weight of the steady functions, or else of all, and in either case without its
 * own. */
struct yardstick {
    bool is_of_all, holds_own;
};

struct pacing {
    struct series_table *table;
    bool *is_steady; /* by function */
    struct series steady;
};

static struct yardstick yardstick_for(const struct pacing *pacing, size_t index)
{
    double own =
        pacing->is_steady[index] ? series_mean(&pacing->table->functions.items[index].own, SCALE_WEIGHT) : 0;
    bool is_of_all = series_mean(&pacing->steady, SCALE_WEIGHT) - own <
                     LEAST_PACE_SHARE * series_mean(&pacing->table->total, SCALE_WEIGHT);

    return (struct yardstick){ is_of_all, is_of_all || pacing->is_steady[index] };
}

static const struct series *whole_of(const struct pacing *pacing, struct yardstick yardstick)
{
    return yardstick.is_of_all ? &pacing->table->total : &pacing->steady;
}

/* A function that the repetition lacks would add 0. */
static void add_products(const struct pacing *pacing, enum side side, const struct repetition *repetition)
{
    double steady = steady_weight(pacing->table, pacing->is_steady, repetition);

    vector_for_each (amounts, &repetition->functions) {
        struct function_series *function = series_table_find(pacing->table, amounts->name);
        struct yardstick yardstick = yardstick_for(pacing, pacing->table->indexes[amounts->name]);
        double distance = (yardstick.is_of_all ? (double)repetition->total.weight : steady) -
                          whole_of(pacing, yardstick)->on[SCALE_WEIGHT][side].mean;

        if (yardstick.holds_own)
            distance -= (double)amounts->own.weight - function->own.on[SCALE_WEIGHT][side].mean;
        function->own.pace.products += (double)amounts->own.weight * distance;
        function->total.pace.products += (double)amounts->total.weight * distance;
    }
}

static void complete(const struct pacing *pacing, size_t index)
{
    struct function_series *function = &pacing->table->functions.items[index];
    struct yardstick yardstick = yardstick_for(pacing, index);
    const struct moments *whole = whole_of(pacing, yardstick)->on[SCALE_WEIGHT],
                         *own = function->own.on[SCALE_WEIGHT];
    struct pace pace = { series_mean(whole_of(pacing, yardstick), SCALE_WEIGHT),
                         whole[SIDE_AFTER].mean - whole[SIDE_BEFORE].mean,
                         whole[SIDE_BEFORE].squares + whole[SIDE_AFTER].squares,
                         function->own.pace.products };

    if (yardstick.holds_own) {
        pace.mean -= series_mean(&function->own, SCALE_WEIGHT);
        pace.change -= own[SIDE_AFTER].mean - own[SIDE_BEFORE].mean;
        pace.squares =
            fmax(pace.squares - own[SIDE_BEFORE].squares - own[SIDE_AFTER].squares - 2 * pace.products, 0);
    }
    if (pace.mean < LEAST_PACE_SHARE * series_mean(&pacing->table->total, SCALE_WEIGHT))
        return;
    function->own.pace = pace;
    pace.products = function->total.pace.products;
    if (series_mean(&function->total, SCALE_SHARE) <= 100 * MOST_PACED_TOTAL)
        function->total.pace = pace;
}

/* What is left of the spread around the line of the weight against the pace. */
static struct spread residual_spread(const struct series *series)
{
    struct spread raw =
        spread_within(series->on[SCALE_WEIGHT][SIDE_BEFORE], series->on[SCALE_WEIGHT][SIDE_AFTER]);
    const struct pace *pace = &series->pace;
    double explained = pace->squares > 0 ? pace->products * pace->products / pace->squares : 0;

    return (struct spread){ fmax(raw.variance * raw.freedom - explained, 0) / (raw.freedom - 1),
                            raw.freedom - 1 };
}

static void moderate(const struct series_table *table, struct moderation *moderation)
{
    CLEANUP(memory_release)
    struct variance_point *points = memory_zeroed(table->functions.len + 1, sizeof(*points));
    size_t count = 0;

    vector_for_each (function, &table->functions) {
        if (pace_is_known(&function->own))
            points[count++] = (struct variance_point){ series_mean(&function->own, SCALE_WEIGHT),
                                                       residual_spread(&function->own).variance };
    }
    moderation_init(moderation, points, count, residual_spread(&table->total).freedom);
}

void pace_series(struct series_table *table, struct moderation *moderation)
{
    CLEANUP(memory_release) bool *is_steady = memory_zeroed(table->functions.len + 1, sizeof(*is_steady));
    struct pacing pacing = { table, is_steady };

    find_steady_functions(table, is_steady);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        vector_for_each (repetition, &table->sides[side].list)
            moments_add(&pacing.steady.on[SCALE_WEIGHT][side], steady_weight(table, is_steady, repetition));
    }
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        vector_for_each (repetition, &table->sides[side].list)
            add_products(&pacing, side, repetition);
    }
    for (size_t i = 0; i < table->functions.len; i++)
        complete(&pacing, i);
    moderate(table, moderation);
}

struct estimate pace_change(const struct series *series, const struct moderation *moderation)
{
    const struct moments *sides = series->on[SCALE_WEIGHT];
    const struct pace *pace = &series->pace;
    double mean = series_mean(series, SCALE_WEIGHT), proportion = mean / pace->mean;
    struct spread spread = moderation_apply(moderation, mean, residual_spread(series));
    double variance = fmax(spread.variance, DBL_EPSILON * mean * mean);
    /* What is known of slopes beforehand counts like this much spread in the pace. */
    double prior = variance / pow(SLOPE_DEVIATION * proportion, 2);
    double slope = (pace->products + prior * USUAL_SLOPE * proportion) / (pace->squares + prior);
    double factor = 1 / sides[SIDE_BEFORE].count + 1 / sides[SIDE_AFTER].count +
                    pow(pace->change, 2) / (pace->squares + prior);

    return (struct estimate){ sides[SIDE_AFTER].mean - sides[SIDE_BEFORE].mean - slope * pace->change,
                              sqrt(variance * factor), spread.freedom };
}
