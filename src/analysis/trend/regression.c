#include "analysis/trend/regression.h"

#include <math.h>

/* Where next to nothing is expected, a residual is not magnified further. */
#define LEAST_SCALE 0.25
#define MOST_LEVERAGE 0.75

void regression_init(struct regression *regression, struct panel *panel)
{
    *regression = (struct regression){ panel, memory_zeroed(panel->time_count, sizeof(struct instant)) };
}

void regression_deinit(struct regression *regression)
{
    free(regression->instants);
}

struct track_sums {
    struct slope slope;
    double progress, ratio; /* means */
};

static struct track_sums sum_track(const struct regression *regression, const struct track *track)
{
    double weights = 0, progress = 0, squares = 0, ratios = 0, products = 0;

    for (const struct point *point = track->points; point < track->end; point++) {
        double x = regression->instants[point->time].progress, weighted = point->weight * x;

        weights += point->weight;
        progress += weighted;
        squares += weighted * x;
        ratios += point->weight * point->ratio;
        products += weighted * point->ratio;
    }
    if (weights == 0)
        return (struct track_sums){ 0 };

    double mean = progress / weights, information = squares - progress * mean;
    struct track_sums sums = { .progress = mean, .ratio = ratios / weights };
    /* What rounding leaves of a track that lies on one side is no information. */
    if (information > 1e-9 * weights)
        sums.slope = (struct slope){ products - ratios * mean, information, information * mean };
    return sums;
}

struct slope regression_track_slope(const struct regression *regression, const struct track *track)
{
    return sum_track(regression, track).slope;
}

static void add_track(struct regression *regression, const struct track *track)
{
    struct track_sums sums = sum_track(regression, track);

    slope_add(&regression->slope, sums.slope);
    regression->track_count++;
    for (const struct point *point = track->points; point < track->end; point++) {
        struct instant *instant = &regression->instants[point->time];

        instant->weight += point->weight;
        instant->lever += point->weight * (instant->progress - sums.progress);
        instant->residual += point->weight * (point->ratio - sums.ratio);
        regression->sampling_part += point->weight * point->sampling * track->noise;
        regression->point_count += point->weight > 0;
    }
}

static double slope_value(struct slope slope)
{
    return slope.information > 0 ? slope.score / slope.information : 0;
}

void regression_fit(struct regression *regression, struct course course)
{
    const struct panel *panel = regression->panel;

    *regression = (struct regression){ regression->panel, regression->instants };
    for (uint32_t time = 0; time < panel->time_count; time++)
        regression->instants[time] = (struct instant){ .progress = course_progress(course, time) };
    vector_for_each (track, &panel->tracks) {
        if (track->is_chosen)
            add_track(regression, track);
    }
    regression->sampling_part /= (double)MAX_OF(regression->point_count, 1);
    for (struct instant *instant = regression->instants; instant < regression->instants + panel->time_count;
         instant++) {
        if (instant->weight == 0)
            continue;
        instant->fit = 1 + slope_value(regression->slope) * instant->lever / instant->weight;
        instant->residual = instant->residual / instant->weight - (instant->fit - 1);
        regression->time_count++;
    }
}

/* What the residual would be at the usual level: noise grows with the share. */
static double level_residual(const struct regression *regression, const struct instant *instant)
{
    double fit = fmax(instant->fit, 0), part = regression->sampling_part;

    return instant->residual / fmax(sqrt(fit * (part + (1 - part) * fit)), LEAST_SCALE);
}

struct residual_sums {
    double weights, levers;
    double squares;         /* weighted */
    double levered_squares; /* each time's own part in the variance of the score */
    double products;        /* of neighbours, weighted like the squares */
    double fitted_levers;   /* what fitting the times' factors takes from the information */
};

static struct residual_sums sum_residuals(const struct regression *regression)
{
    struct residual_sums sums = { 0 };
    double earlier = 0;

    for (size_t time = 0; time < regression->panel->time_count; time++) {
        const struct instant *instant = &regression->instants[time];
        if (instant->weight == 0)
            continue;

        double residual = level_residual(regression, instant), scaled = residual * sqrt(instant->weight);
        double lever = instant->lever * instant->lever;
        double leverage =
            regression->slope.information > 0 ? lever / instant->weight / regression->slope.information : 0;

        sums.weights += instant->weight;
        sums.levers += lever;
        sums.squares += scaled * scaled;
        sums.levered_squares += lever * residual * residual / (1 - fmin(leverage, MOST_LEVERAGE));
        sums.products += scaled * earlier;
        sums.fitted_levers += lever / regression->panel->sum_weights[time];
        earlier = scaled;
    }
    return sums;
}

double regression_common_variance(const struct regression *regression)
{
    struct residual_sums sums = sum_residuals(regression);

    return sums.weights > 0 ? fmax(sums.squares - (double)regression->time_count, 0) / sums.weights : 0;
}

struct trial regression_test(const struct regression *regression, bool is_fitted, double spent_freedom)
{
    double times = (double)regression->time_count, freedom = times - 2 - spent_freedom;
    double information = regression->slope.information;
    struct residual_sums sums = sum_residuals(regression);
    double free_part = is_fitted && information > 0 ? 1 - sums.fitted_levers / information : 1;

    if (information == 0 || freedom < 1 || free_part < 1e-6 ||
        regression->point_count <= regression->track_count)
        return (struct trial){ .least_error = INFINITY };

    /* A track's own mean takes a part of each residual away, and much of it if the track is short. */
    double kept = 1 - (double)regression->track_count / (double)regression->point_count;
    double squares = sums.squares * (times - 1) / freedom / kept, expected = times * free_part;
    double least = free_part / information, leverage = sums.levers / (information * information);
    double variance = squares > expected ? least + (squares - expected) / sums.weights * leverage
                                         : least * squares / expected;
    double likeness = sums.squares > 0 ? sums.products / sums.squares : 0;

    /* As in Welch's test: a short side that varies more than the long one has the last word. */
    variance = fmax(variance, sums.levered_squares / (information * information));
    return (struct trial){
        .change = { slope_value(regression->slope) * slope_skew(regression->slope), sqrt(variance), freedom },
        .least_error = sqrt(least),
        .variance = squares / sums.weights,
        .leverage = leverage,
        .common_part = squares > expected ? 1 - expected / squares : 0,
        .likeness = likeness,
        .memory = fmax(likeness, 0),
    };
}

static struct slope slope_without_best(const struct regression *regression, const struct track *track)
{
    struct track_sums sums = sum_track(regression, track);
    double weights = 0, sign = copysign(1, regression->slope.score), best = 0, best_weight = 0,
           best_lever = 0;

    for (const struct point *point = track->points; point < track->end; point++) {
        double lever = regression->instants[point->time].progress - sums.progress;
        double support = sign * point->weight * lever * (point->ratio - sums.ratio);

        weights += point->weight;
        if (support > best) {
            best = support;
            best_weight = point->weight;
            best_lever = lever;
        }
    }
    if (weights <= best_weight)
        return (struct slope){ 0 };

    double factor = weights / (weights - best_weight);
    double information = sums.slope.information - factor * best_weight * best_lever * best_lever;
    return information > 1e-9 * weights ? (struct slope){ sums.slope.score - factor * sign * best,
                                                          information, information * sums.progress }
                                        : (struct slope){ 0 };
}

double regression_z_without_best(const struct regression *regression)
{
    struct slope slope = { 0 };

    vector_for_each (track, &regression->panel->tracks) {
        if (track->is_chosen)
            slope_add(&slope, slope_without_best(regression, track));
    }
    return slope.information > 0 ? copysign(1, regression->slope.score) * slope.score * slope_skew(slope) /
                                       sqrt(slope.information)
                                 : 0;
}

double trial_strength(const struct trial *trial, double tail, struct critical_cache *cache)
{
    struct estimate change = trial->change;
    double memory = fmin(trial->memory, MOST_MEMORY);

    /* As for a series in which each residual keeps that part of the one before. */
    change.error *= sqrt((1 + memory) / (1 - memory));
    return fabs(change.value) / fmax(estimate_margin(change, tail, cache),
                                     trial->least_error * critical_cache_get(cache, tail, INFINITY));
}

/* The ratios before and after that a slope stands for. Their mean is 1, and neither is below 0. */
struct ends {
    double before, after, part_after;
};

static struct ends ends_of(struct slope slope)
{
    double part = slope.progress / slope.information;
    double value = fmin(fmax(slope_value(slope), -1 / (1 - part)), 1 / part);

    return (struct ends){ fmax(1 - value * part, 0), fmax(1 + value * (1 - part), 0), part };
}

static double times_its_log(double x)
{
    return x > 0 ? x * log(x) : 0;
}

static bool is_slight(struct slope slope)
{
    return fabs(slope_value(slope)) < 1e-3;
}

/* The root of the Poisson deviance, over the slope's z. */
double slope_skew_of_counts(struct slope slope)
{
    if (is_slight(slope))
        return 1;

    struct ends ends = ends_of(slope);
    double deviance = 2 * (times_its_log(ends.before) / ends.part_after +
                           times_its_log(ends.after) / (1 - ends.part_after));
    return sqrt(fmax(deviance, 0)) / fabs(ends.after - ends.before);
}

double slope_skew(struct slope slope)
{
    if (is_slight(slope))
        return 1;

    struct ends ends = ends_of(slope);
    double of_factors =
        ends.before > 0 && ends.after > 0 ? log(ends.after / ends.before) / (ends.after - ends.before) : 1;
    return fmin(fmin(slope_skew_of_counts(slope), of_factors), 1);
}
