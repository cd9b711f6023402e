#include "analysis/trend/finder.h"

#include <math.h>

#include "analysis/trend/course_search.h"
#include "analysis/trend/wander.h"

/* Of the square of the z that a change needs. The sieve sees steps only roughly, and ramps as steps. */
#define SIEVE_PART 0.45
/* A dispersion is never taken to be below that of sampling, which is known. */
#define KNOWN_FREEDOM 10
/* Of a variance: so much more than it shows may lie above its floor. */
#define UNSEEN_PART 0.4
/* What must be left without the best point of each place: of the squared z that a change needs, and of the
 * split's penalty, which is the larger among hundreds of places. */
#define LESSER_PART 0.81
#define LESSER_PENALTY 0.5
/* Over weeks, any place drifts from the others by about this part of its level, too slowly to be measured. */
#define USUAL_DRIFT 0.04
/* Places that move together are chosen together, by as many ways as this if they have all in common. */
#define WAYS_OF_GROUPS 100
#define COMMON_PART_OF_FLEET 0.4
#define RHYTHM_ROUNDS 2
/* Residuals that resemble their neighbours so much point to several changes, which hide one another. The
 * search is then repeated on the later part of the times, with a part of the chance. */
#define MEMORY_OF_MISFIT 0.4
#define LATER_PART 0.62
#define CHANCE_OF_LATER_PART 0.05
#define FEWEST_LATER_TIMES 8

void finder_init(struct finder *finder, const struct grid *grid, bool may_be_moderated)
{
    *finder = (struct finder){ .may_be_moderated = may_be_moderated };
    panel_init(&finder->panel, grid);
    regression_init(&finder->regression, &finder->panel);
    rhythm_init(&finder->rhythm, grid);
    sieve_init(&finder->sieve, grid, 0);
}

void finder_deinit(struct finder *finder)
{
    panel_deinit(&finder->panel);
    regression_deinit(&finder->regression);
    rhythm_deinit(&finder->rhythm);
    sieve_deinit(&finder->sieve);
    vector_deinit(&finder->items);
}

/* For one direction, one course and one of the two tests. Among many times, neighbours are nearly one test.
 */
static double tail_for(double chance, size_t times)
{
    double steps = fmin((double)times, 25 * log((double)times)), courses = 1.5 * steps;

    return chance / 2 / 2 / courses;
}

static double squared_z(struct finder *finder, double tail)
{
    double z = critical_cache_get(&finder->cache, tail, INFINITY);

    return z * z;
}

struct attempt {
    struct course course;
    int direction;
    struct trial trial;
    double strength;
};

/* Whether all places together have changed. Leaves the view of the rhythm, which it finds. */
static struct attempt try_all(struct finder *finder, double tail)
{
    struct attempt attempt = { 0 };

    panel_choose_all(&finder->panel, true);
    rhythm_clear(&finder->rhythm, finder->panel.grid);
    for (int round = 0;; round++) {
        panel_view(&finder->panel, finder->rhythm.factors);
        attempt.course = course_search(&finder->regression);
        if (round == RHYTHM_ROUNDS || !rhythm_learn(&finder->rhythm, &finder->regression))
            break;
    }
    attempt.trial = regression_test(&finder->regression, false, finder->rhythm.spent_freedom);
    attempt.direction = attempt.trial.change.value > 0 ? 1 : -1;

    /* The dispersion still holds the jump itself. */
    struct estimate at_best = attempt.trial.change;
    at_best.freedom += FINDER_LENT_FREEDOM;
    if (fabs(at_best.value) < estimate_margin(at_best, tail, &finder->cache) ||
        !course_is_borne_out(&finder->regression)) {
        attempt.trial.least_error = INFINITY;
        return attempt;
    }
    panel_view(&finder->panel, finder->panel.best_fit);
    panel_allow_jump(&finder->panel, attempt.course.first);
    panel_view(&finder->panel, finder->rhythm.factors);
    regression_fit(&finder->regression, attempt.course);
    attempt.trial = regression_test(&finder->regression, false, finder->rhythm.spent_freedom);
    attempt.strength = trial_strength(&attempt.trial, tail, &finder->cache);
    return attempt;
}

/* Chooses the side with less information. The times' factors follow the other, so this one shows the change.
 */
static struct split choose_split(struct finder *finder, struct course course)
{
    panel_choose_all(&finder->panel, false);
    regression_fit(&finder->regression, course);
    places_list_slopes(&finder->regression, &finder->items);

    struct split split = split_best(finder->items.items, finder->items.len, 1);
    for (size_t i = 0; i < finder->items.len && split.size; i++)
        finder->items.items[i].track->is_chosen =
            (i < split.size) == (split.part.information <= split.rest.information);
    return split;
}

/* Either the front of the items has risen, or the rest has fallen: whichever has moved further. */
static int direction_of(struct finder *finder, struct split split)
{
    struct slope sides[2] = { 0 };

    panel_view(&finder->panel, finder->rhythm.factors);
    for (size_t i = 0; i < finder->items.len; i++)
        slope_add(&sides[i >= split.size],
                  regression_track_slope(&finder->regression, finder->items.items[i].track));
    return sides[0].score * sides[1].information + sides[1].score * sides[0].information >= 0 ? 1 : -1;
}

/* A variance with a known floor is uncertain only in the part that lies above that. */
static double freedom_with_floor(double freedom, double part_above)
{
    double part = fmin(part_above + UNSEEN_PART, 1);

    return floor(freedom / (part * part));
}

static double series_strength(struct finder *finder, struct trial trial, double tail)
{
    trial.memory = fmax(trial.memory - 1 / sqrt(trial.change.freedom), 0);
    trial.change.freedom = freedom_with_floor(trial.change.freedom, trial.common_part);
    return trial_strength(&trial, tail / ceil(1 + WAYS_OF_GROUPS * trial.common_part * trial.common_part),
                          &finder->cache);
}

/* Whether some places have changed against the others. That must hold for the points, with the penalty for
 * choosing the places, and for the series of their sum, as they may have more in common than the change. */
static struct attempt try_split(struct finder *finder, uint32_t time, double tail)
{
    struct attempt attempt = { { time, time } };

    panel_view(&finder->panel, finder->panel.best_fit);
    for (int round = 0; round < 2; round++) {
        if (!choose_split(finder, attempt.course).size)
            return attempt;
        attempt.course = course_search(&finder->regression);
    }
    panel_allow_jump(&finder->panel, attempt.course.first);

    struct split split = choose_split(finder, attempt.course);
    if (!split.size)
        return attempt;
    regression_fit(&finder->regression, attempt.course);
    attempt.trial = regression_test(&finder->regression, true, 0);
    if (attempt.trial.change.freedom == 0 || !course_is_borne_out(&finder->regression))
        return attempt;

    double t = attempt.trial.change.value / attempt.trial.least_error;
    double widening = 1 / (attempt.trial.least_error * sqrt(finder->regression.slope.information));
    struct spread wander = wander_measure(&finder->regression);
    wander.variance += USUAL_DRIFT * USUAL_DRIFT * finder->regression.slope.information /
                       (double)finder->regression.track_count;
    double of_dispersion =
        freedom_with_floor(finder->panel.dispersion_freedom, 1 - finder->regression.sampling_part);
    double freedom = fmin(of_dispersion, wander.freedom) + KNOWN_FREEDOM;
    double penalty = split_penalty(split.size, finder->items.len), needed = squared_z(finder, tail) + penalty;

    double of_points = fabs(t) / sqrt(wander.variance * freedom * expm1(needed / freedom));
    double of_lesser_points =
        regression_z_without_best(&finder->regression) * widening /
        sqrt(wander.variance * fmax(LESSER_PART * squared_z(finder, tail), LESSER_PENALTY * penalty));

    attempt.strength = fmin(fmin(of_points, of_lesser_points), series_strength(finder, attempt.trial, tail));
    attempt.direction = direction_of(finder, split);
    return attempt;
}

static bool may_be_found(struct finder *finder, struct trial trial, double tail)
{
    trial.change.freedom += finder->may_be_moderated ? FINDER_LENT_FREEDOM : 0;
    return trial_strength(&trial, tail, &finder->cache) >= 1;
}

static bool describe(struct finder *finder, const struct attempt *attempt, struct finding *finding)
{
    finding->direction = attempt->direction;
    finding->course = places_choose(&finder->regression, &finder->rhythm, attempt->course, attempt->direction,
                                    &finder->cache);
    regression_fit(&finder->regression, finding->course);
    if (!course_is_borne_out(&finder->regression))
        return false;
    vector_for_each (track, &finder->panel.tracks) {
        if (track->is_chosen)
            vector_push(&finding->places, track->place);
    }
    return true;
}

/* Sets `is_misfit` if a later part of the times is worth a look. */
static bool find_from(struct finder *finder, struct sieve *sieve, const column_vector *column,
                      struct finding *finding, bool *is_misfit)
{
    panel_fit(&finder->panel, column, finding->first_time);

    struct sieve_result rough =
        sieve_panel(sieve, &finder->panel, SIEVE_PART * squared_z(finder, finding->tail));
    struct attempt all = try_all(finder, finding->tail), split = { 0 };

    if (rough.score_of_split > 0)
        split = try_split(finder, rough.time_of_split, finding->tail);
    finding->of_all = all.trial;
    finding->strength_of_split = split.strength;
    if (!finding->first_time && all.trial.common_part >= COMMON_PART_OF_FLEET)
        finder->likeness = all.trial.likeness;
    *is_misfit = fmax(all.trial.memory, split.trial.memory) >= MEMORY_OF_MISFIT;
    if (split.strength >= 1 && 2 * split.strength >= all.strength)
        return describe(finder, &split, finding);
    return may_be_found(finder, all.trial, finding->tail) && describe(finder, &all, finding);
}

bool finder_find(struct finder *finder, const column_vector *column, double chance, struct finding *finding)
{
    const struct grid *grid = finder->panel.grid;
    size_t times = grid->times.len;
    bool is_misfit = false;

    *finding = (struct finding){ .tail = tail_for(chance, times) };
    finder->likeness = NAN;

    struct sieve_result rough =
        sieve_counts(&finder->sieve, column, SIEVE_PART * squared_z(finder, finding->tail));
    if (rough.score_of_all == 0 && rough.score_of_split == 0)
        return false;

    bool is_found = find_from(finder, &finder->sieve, column, finding, &is_misfit);
    while (!is_found && is_misfit && (times = (size_t)((double)times * LATER_PART)) >= FEWEST_LATER_TIMES) {
        CLEANUP(sieve_deinit) struct sieve sieve;

        *finding = (struct finding){ (uint32_t)(grid->times.len - times),
                                     .tail = tail_for(chance * CHANCE_OF_LATER_PART, times) };
        sieve_init(&sieve, grid, finding->first_time);
        is_found = find_from(finder, &sieve, column, finding, &is_misfit);
    }
    return is_found;
}
