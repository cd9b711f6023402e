#include "analysis/trend/trend.h"

#include <math.h>

/* With more times than this, a function's own series tells its variance well enough. */
#define MOST_MODERATED_TIMES 48
/* See usual_memory(). The last two are in times. */
#define FEWEST_FOR_MEMORY 5
#define MEMORY_SHIFT 3
#define MEMORY_SHRINKING 7
/* Keeps the odds of a function that is new or gone finite. */
#define LEAST_PERCENT 0.01
/* What must be left of a change once the stronger ones are taken out of the total: of its size, and of its
 * margin. */
#define LEAST_OWN_PART 0.2
#define LEAST_OWN_STRENGTH 0.8

void trend_init(struct trend *trend, const struct grid *grid, const struct name_table *names,
                const struct trend_options *options)
{
    *trend = (struct trend){ grid,
                             names,
                             *options,
                             .taken = memory_zeroed(grid->cells.len, sizeof(*trend->taken)),
                             .time_weights = memory_zeroed(grid->times.len, sizeof(*trend->time_weights)),
                             .lock = PTHREAD_MUTEX_INITIALIZER };
    vector_for_each (cell, &grid->cells)
        trend->time_weights[cell->time] += cell->weight;
}

static void changes_deinit(trend_change_vector *changes)
{
    vector_for_each (change, changes)
        vector_deinit(&change->finding.places);
    vector_deinit(changes);
}

void trend_deinit(struct trend *trend)
{
    changes_deinit(&trend->changes);
    changes_deinit(&trend->candidates);
    vector_deinit(&trend->variances);
    vector_deinit(&trend->likenesses);
    free(trend->taken);
    free(trend->time_weights);
}

void trend_expect(struct trend *trend, double mean)
{
    test_family_add(&trend->family, mean);
    trend->function_count++;
}

static bool is_moderated(const struct trend *trend)
{
    return trend->grid->times.len <= MOST_MODERATED_TIMES;
}

struct finder *trend_create_finder(const struct trend *trend)
{
    struct finder *finder = memory_new(struct finder);

    finder_init(finder, trend->grid, is_moderated(trend));
    return finder;
}

void trend_destroy_finder(struct finder *finder)
{
    finder_deinit(finder);
    free(finder);
}

/* Of the function's share of all places from one time to the next, which a step or a ramp hardly raises. */
static double variance_between_times(const struct trend *trend, const column_vector *column)
{
    uint64_t weights[MOST_MODERATED_TIMES] = { 0 };
    double squares = 0, pairs = -1, earlier = 0;

    vector_for_each (entry, column)
        weights[trend->grid->cells.items[entry->cell].time] += entry->weight;
    for (size_t time = 0; time < trend->grid->times.len; time++) {
        if (!trend->time_weights[time])
            continue;

        double share = (double)weights[time] / (double)trend->time_weights[time];
        squares += ++pairs > 0 ? (share - earlier) * (share - earlier) / 2 : 0;
        earlier = share;
    }
    return squares / fmax(pairs, 1);
}

struct shares {
    double before, after;
};

/* The mean share of the finding's places, before its course and from the end of that. If no place has both,
 * `is_rough` takes the course's two halves. `weights` goes by cell. */
static struct shares mean_shares(const struct grid *grid, const struct finding *finding,
                                 const uint64_t *weights, bool is_rough)
{
    struct shares sum = { 0 };
    double count = 0;

    vector_for_each (place, &finding->places) {
        double parts[2] = { 0 }, totals[2] = { 0 };

        for (uint32_t i = grid->place_starts.items[*place]; i < grid->place_starts.items[*place + 1]; i++) {
            const struct cell *cell = &grid->cells.items[i];
            double progress = course_progress(finding->course, cell->time);

            if (cell->time < finding->first_time || (progress > 0 && progress < 1 && !is_rough))
                continue;
            parts[progress >= 0.5] += (double)weights[i];
            totals[progress >= 0.5] += (double)cell->weight;
        }
        if (totals[0] > 0 && totals[1] > 0) {
            sum = (struct shares){ sum.before + parts[0] / totals[0], sum.after + parts[1] / totals[1] };
            count++;
        }
    }
    return (struct shares){ 100 * sum.before / count, 100 * sum.after / count };
}

static struct shares shares_of(const struct grid *grid, const struct finding *finding,
                               const uint64_t *weights)
{
    struct shares shares = mean_shares(grid, finding, weights, false);

    return isnan(shares.before) ? mean_shares(grid, finding, weights, true) : shares;
}

/* False if the change is not worth telling. */
static bool measure(const struct trend *trend, struct trend_change *change, const column_vector *column)
{
    CLEANUP(memory_release) uint64_t *weights = memory_zeroed(trend->grid->cells.len, sizeof(*weights));

    vector_for_each (entry, column)
        weights[entry->cell] += entry->weight;

    struct shares shares = shares_of(trend->grid, &change->finding, weights);
    change->before = shares.before;
    change->after = shares.after;
    return (shares.after - shares.before) * change->finding.direction > 0 &&
           fmax(shares.before, shares.after) >= trend->options.percent_limit;
}

void trend_examine(struct trend *trend, struct finder *finder, uint32_t name, double mean,
                   const column_vector *column)
{
    double chance = (100 - trend->options.confidence) / 100 * test_family_part(&trend->family, mean);
    double variance = is_moderated(trend) ? variance_between_times(trend, column) : 0;
    struct trend_change change = { name, .mean = mean };
    bool is_candidate =
        finder_find(finder, column, chance, &change.finding) && measure(trend, &change, column);

    pthread_mutex_lock(&trend->lock);
    if (variance > 0)
        vector_push(&trend->variances, (struct variance_point){ mean, variance });
    if (!isnan(finder->likeness))
        vector_push(&trend->likenesses, finder->likeness);
    if (is_candidate)
        vector_push(&trend->candidates, change);
    else
        vector_deinit(&change.finding.places);
    pthread_mutex_unlock(&trend->lock);
}

static int compare_reals(const void *left, const void *right)
{
    return ORDER_OF(*(const double *)left, *(const double *)right);
}

/* How much of one time's deviation lasts to the next, for most functions. One short series cannot tell that
 * from a step, as fitting its level and its course takes much of it away; the median is corrected for both.
 */
static double usual_memory(struct trend *trend)
{
    double times = (double)trend->grid->times.len;

    if (trend->likenesses.len < FEWEST_FOR_MEMORY || times < 2 * MEMORY_SHRINKING)
        return 0;
    vector_sort(&trend->likenesses, compare_reals);
    double median = trend->likenesses.items[trend->likenesses.len / 2];
    return fmin(fmax((median + MEMORY_SHIFT / times) / (1 - MEMORY_SHRINKING / times), 0), MOST_MEMORY);
}

/* As in a verdict, functions of like weight lend a series degrees of freedom, and may raise its variance. */
static struct trial moderate(struct trial trial, double mean, const struct moderation *moderation)
{
    double scale = mean * mean;
    struct spread spread =
        moderation_apply(moderation, mean, (struct spread){ trial.variance * scale, trial.change.freedom });
    double excess = scale > 0 ? fmax(spread.variance / scale - trial.variance, 0) : 0;

    trial.change.error = sqrt(trial.change.error * trial.change.error + excess * trial.leverage);
    trial.change.freedom = spread.freedom;
    return trial;
}

static double strength_of(const struct trend_change *change, const struct moderation *moderation,
                          double memory, struct critical_cache *cache)
{
    const struct finding *finding = &change->finding;
    struct trial own = finding->of_all;

    if (own.change.freedom == 0)
        return finding->strength_of_split;
    own.memory = fmax(own.memory, memory);
    own.change.freedom = ceil(own.change.freedom * (1 - memory * memory) / (1 + memory * memory));

    struct trial moderated = moderate(own, change->mean, moderation);
    return fmax(finding->strength_of_split, fmax(trial_strength(&own, finding->tail, cache),
                                                 trial_strength(&moderated, finding->tail, cache)));
}

static double log_odds(double percent)
{
    return log((percent + LEAST_PERCENT) / (100 - percent + LEAST_PERCENT));
}

/* A function that changes by itself moves its own odds further than those of any other. Of two that make up
 * all, the lighter is taken for the cause. */
static double odds_moved(const struct trend_change *change)
{
    return fabs(log_odds(change->after) - log_odds(change->before)) * (1 - change->mean / 10);
}

static int compare_names(const struct name_table *names, const struct trend_change *a,
                         const struct trend_change *b)
{
    return slice_compare(name_table_get(names, a->name), name_table_get(names, b->name));
}

static int compare_causes_first(const void *left, const void *right, void *names)
{
    int order = ORDER_OF(odds_moved(right), odds_moved(left));

    return order ? order : compare_names(names, left, right);
}

static int compare_strongest_first(const void *left, const void *right, void *names)
{
    const struct trend_change *a = left, *b = right;
    int order = a->sure_size != b->sure_size ? ORDER_OF(b->sure_size, a->sure_size)
                                             : ORDER_OF(b->finding.direction, a->finding.direction);

    return order ? order : compare_names(names, a, b);
}

void trend_rank(struct trend *trend)
{
    CLEANUP(moderation_deinit) struct moderation moderation;
    CLEANUP(memory_release) struct critical_cache *cache = memory_new(struct critical_cache);
    trend_change_vector *candidates = &trend->candidates;
    double memory = usual_memory(trend);
    size_t kept = 0;

    moderation_init(&moderation, trend->variances.items, trend->variances.len,
                    FREEDOM_OF_PAIR * ((double)trend->grid->times.len - 1));
    vector_for_each (change, candidates) {
        struct finding *finding = &change->finding;

        change->strength = strength_of(change, &moderation, memory, cache);
        change->sure_size =
            fabs(change->after - change->before) * (1 - 1 / change->strength) * (double)finding->places.len;
        if (change->strength >= 1)
            candidates->items[kept++] = *change;
        else
            vector_deinit(&finding->places);
    }
    candidates->len = kept;
    if (kept)
        qsort_r(candidates->items, kept, sizeof(*candidates->items), compare_causes_first,
                (void *)trend->names);
}

/* When one function grows, the shares of all others shrink with what is left of the total. */
static bool is_follower(const struct trend *trend, const struct trend_change *change)
{
    struct shares taken = shares_of(trend->grid, &change->finding, trend->taken);

    if (fmax(taken.before, taken.after) > 100 - 1e-6)
        return false;

    double expected = change->before * (100 - taken.after) / (100 - taken.before);
    double own_part = (change->after - expected) / (change->after - change->before);
    return own_part < LEAST_OWN_PART || own_part * change->strength < LEAST_OWN_STRENGTH;
}

void trend_settle(struct trend *trend, struct trend_change *candidate, const column_vector *column)
{
    if (is_follower(trend, candidate)) {
        trend->follower_count++;
        return;
    }
    vector_for_each (entry, column)
        trend->taken[entry->cell] += entry->weight;
    vector_push(&trend->changes, *candidate);
    candidate->finding.places = (id_vector){ 0 };
}

void trend_conclude(struct trend *trend)
{
    if (trend->changes.len)
        qsort_r(trend->changes.items, trend->changes.len, sizeof(*trend->changes.items),
                compare_strongest_first, (void *)trend->names);
}
