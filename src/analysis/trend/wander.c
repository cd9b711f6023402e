#include "analysis/trend/wander.h"

#include <math.h>

/* A few tracks may have a second change, so no squared z counts for more than this many times the usual. */
#define MOST_SQUARE 6
#define ROUNDS 4
/* A wander shows more over a whole side than over its halves, by a factor that grows with it up to this. */
#define MOST_GROWTH 4
/* The correlation of so many points at least is taken for chance. */
#define CHANCE_POINTS 6
/* What is taken to be left of a wander after one time, where only neighbours are compared. */
#define LASTING_PART 0.7

typedef VECTOR(double) real_vector;

struct half_sums {
    double weights, residuals, levers;
};

static void try_side(const struct regression *regression, const struct track *track,
                     const struct point *first, const struct point *end, real_vector *squares)
{
    struct slope slope = regression_track_slope(regression, track);
    struct half_sums all = { 0 }, earlier = { 0 };
    double ratios = 0, rest = 0;

    for (const struct point *point = first; point < end && slope.information > 0; point++) {
        double progress = regression->instants[point->time].progress,
               sum = regression->panel->sum_weights[point->time];

        all.weights += point->weight;
        all.residuals += point->weight * (point->ratio - progress * slope.score / slope.information);
        all.levers += point->weight * progress;
        ratios += point->weight * point->ratio;
        rest += sum > 0 ? point->weight * (1 - point->weight / sum) : 0;
        if (point + 1 == first + (end - first) / 2)
            earlier = all;
    }
    if (earlier.weights == 0 || ratios == 0)
        return;

    double part = earlier.weights / all.weights;
    double score = earlier.residuals - part * all.residuals, lever = earlier.levers - part * all.levers;
    double information = all.weights * part * (1 - part) - lever * lever / slope.information;
    double level = ratios / all.weights, sampling = first->weight * first->sampling * track->noise;
    double variance = information * rest / all.weights * fmax(level * (sampling + (1 - sampling) * level), 1);

    if (variance > 1e-3 * all.weights)
        vector_push(squares, score * score / variance);
}

static struct spread by_steps(const struct regression *regression)
{
    real_vector squares = { 0 };
    double usual = 1;

    vector_for_each (track, &regression->panel->tracks) {
        const struct point *middle = track->points;

        while (middle < track->end && regression->instants[middle->time].progress < 0.5)
            middle++;
        try_side(regression, track, track->points, middle, &squares);
        try_side(regression, track, middle, track->end, &squares);
    }

    double count = (double)squares.len;
    for (int round = 0; round < ROUNDS && count > 0; round++) {
        double sum = 0;

        vector_for_each (square, &squares)
            sum += fmin(*square, MOST_SQUARE * usual);
        usual = fmax(sum / count, 1);
    }
    vector_deinit(&squares);

    double beyond_chance = count > 0 ? fmax(usual - 1 - 0.5 / sqrt(count) - 3 / count, 0) : 0;
    double excess = beyond_chance * fmin(1 + 2 * beyond_chance, MOST_GROWTH), part = excess / (1 + excess);

    /* Only the excess is uncertain. */
    return (struct spread){ 1 + excess, excess > 0 ? count / (part * part) : INFINITY };
}

/* The correlation of a track's residuals with their neighbours, less what the fit takes from it. */
static double likeness_of(const struct regression *regression, const struct track *track)
{
    struct slope slope = regression_track_slope(regression, track);
    double value = slope.information > 0 ? slope.score / slope.information : 0;
    double count = (double)(track->end - track->points), weights = 0, sum = 0, squares = 0, products = 0,
           earlier = 0;

    for (const struct point *point = track->points; point < track->end; point++) {
        weights += point->weight;
        sum += point->weight * (point->ratio - value * regression->instants[point->time].progress);
    }
    for (const struct point *point = track->points; point < track->end && weights > 0; point++) {
        double residual =
            (point->ratio - value * regression->instants[point->time].progress - sum / weights) *
            sqrt(point->weight);

        squares += residual * residual;
        products += residual * earlier;
        earlier = residual;
    }
    /* Residuals that are far below the noise tell nothing. */
    return (products + 2 * squares / count) / fmax(squares, count / 2);
}

static double by_neighbours(const struct regression *regression)
{
    double sum = 0, count = 0;

    vector_for_each (track, &regression->panel->tracks) {
        sum += likeness_of(regression, track) * (double)(track->end - track->points);
        count += (double)(track->end - track->points);
    }

    double likeness = fmin(fmax((sum - CHANCE_POINTS) / count - 0.75 / sqrt(count), 0), MOST_MEMORY);
    return (1 + 2 * likeness / (1 - LASTING_PART)) / (1 - likeness);
}

struct spread wander_measure(const struct regression *regression)
{
    struct spread spread = by_steps(regression);

    spread.variance = fmax(spread.variance, by_neighbours(regression));
    return spread;
}
