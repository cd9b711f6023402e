#include "analysis/trend/course_search.h"

#include <math.h>

#define FEWEST_TIMES_FOR_RAMP 6
/* A ramp must fit better than the step by so many variances of a residual. */
#define RAMP_GAIN 9
/* Each round of the search tries about so many starts, and as many ends. */
#define RAMP_TRIES 48
#define LEAST_FIT 0.25

/* A step between two points of a track has the same slope wherever it lies, so `changes` gets the differences
 * from one time to the next. */
static void add_steps(struct slope *changes, bool *has_point, const struct track *track)
{
    double weights = 0, ratios = 0, weights_after = 0, ratios_after = 0;

    for (const struct point *point = track->points; point < track->end; point++) {
        weights += point->weight;
        ratios += point->weight * point->ratio;
    }
    for (const struct point *point = track->end - 1; point > track->points && weights > 0; point--) {
        weights_after += point->weight;
        ratios_after += point->weight * point->ratio;

        double part = weights_after / weights, information = weights_after * (1 - part);
        struct slope slope = { ratios_after - ratios * part, information, information * part };

        if (information <= 1e-9 * weights)
            continue;
        has_point[point->time] |= point->weight > 0;
        slope_add(&changes[point[-1].time + 1], slope);
        slope_add(&changes[point->time + 1], (struct slope){ -slope.score, -information, -slope.progress });
    }
}

static struct course best_step(const struct panel *panel)
{
    CLEANUP(memory_release) struct slope *changes = memory_zeroed(panel->time_count + 1, sizeof(*changes));
    CLEANUP(memory_release) bool *has_point = memory_zeroed(panel->time_count, sizeof(*has_point));
    struct course best = NO_COURSE;
    struct slope slope = { 0 };
    double best_size = -1;

    vector_for_each (track, &panel->tracks) {
        if (track->is_chosen)
            add_steps(changes, has_point, track);
    }
    for (uint32_t time = 0; time < panel->time_count; time++) {
        slope_add(&slope, changes[time]);
        if (!has_point[time] || slope.progress <= 0 || slope.progress >= slope.information)
            continue;

        double size = fabs(slope.score) / sqrt(slope.information) * slope_skew_of_counts(slope);
        if (size > best_size) {
            best_size = size;
            best = (struct course){ time, time };
        }
    }
    return best;
}

/* Weighted sums over the times before one. The values are the series' with the tracks' levels taken out. */
struct running_sums {
    double weights, times, squared_times, values, timed_values, squared_values;
};

static void sum_series(const struct regression *regression, struct running_sums *sums)
{
    double slope = regression->slope.score / regression->slope.information;

    for (size_t time = 0; time < regression->panel->time_count; time++) {
        const struct instant *instant = &regression->instants[time];
        double weight = instant->weight / fmax(instant->fit, LEAST_FIT), at = (double)time;
        double value = instant->residual + slope * instant->progress;
        struct running_sums sum = sums[time];

        sums[time + 1] = (struct running_sums){
            sum.weights + weight,
            sum.times + weight * at,
            sum.squared_times + weight * at * at,
            sum.values + weight * value,
            sum.timed_values + weight * at * value,
            sum.squared_values + weight * value * value,
        };
    }
}

/* The sum of squares that is left if the series follows the course. */
static double misfit(const struct running_sums *sums, size_t time_count, struct course course)
{
    struct running_sums first = sums[course.first], last = sums[course.last], all = sums[time_count];
    double origin = (double)course.first - 1, length = course.last - origin;
    double weights = last.weights - first.weights, times = last.times - first.times;
    double after = all.weights - last.weights;

    double progress = after + (times - origin * weights) / length;
    double squares =
        after + (last.squared_times - first.squared_times - 2 * origin * times + origin * origin * weights) /
                    (length * length);
    double products =
        all.values - last.values +
        (last.timed_values - first.timed_values - origin * (last.values - first.values)) / length;
    double information = squares - progress * progress / all.weights,
           score = products - progress * all.values / all.weights;

    if (first.weights == 0 || after <= 0 || information <= 1e-9 * all.weights)
        return INFINITY;
    return all.squared_values - all.values * all.values / all.weights - score * score / information;
}

/* Tries a coarse mesh of starts and ends, and then ever finer ones around the best. */
static struct course best_ramp(const struct running_sums *sums, size_t time_count, struct course step)
{
    int64_t end = (int64_t)time_count, reach = end;
    struct course best = step;
    double least = misfit(sums, time_count, step);

    for (int64_t stride = end / RAMP_TRIES + 1; reach;
         reach = stride > 1 ? 2 * stride : 0, stride = stride / 8 + 1) {
        struct course middle = best;

        for (int64_t first = MAX_OF(middle.first - reach, 1); first < MIN_OF(middle.first + reach + 1, end);
             first += stride) {
            for (int64_t last = MIN_OF(middle.last + reach, end - 1);
                 last > first && last >= middle.last - reach; last -= stride) {
                struct course ramp = { (uint32_t)first, (uint32_t)last };
                double left = misfit(sums, time_count, ramp);

                if (left < least) {
                    least = left;
                    best = ramp;
                }
            }
        }
    }
    return best;
}

struct course course_search(struct regression *regression)
{
    size_t time_count = regression->panel->time_count;
    struct course step = best_step(regression->panel);

    regression_fit(regression, step);
    if (regression->time_count < FEWEST_TIMES_FOR_RAMP || regression->slope.information == 0)
        return step;

    CLEANUP(memory_release) struct running_sums *sums = memory_zeroed(time_count + 1, sizeof(*sums));
    sum_series(regression, sums);

    struct course ramp = best_ramp(sums, time_count, step);
    double left = fmax(misfit(sums, time_count, ramp), 1e-9 * sums[time_count].squared_values);
    if (!(misfit(sums, time_count, step) - left > RAMP_GAIN * left / ((double)regression->time_count - 3)))
        return step;
    while (ramp.first < ramp.last && regression->instants[ramp.first].weight == 0)
        ramp.first++;
    regression_fit(regression, ramp);
    return ramp;
}

bool course_is_borne_out(const struct regression *regression)
{
    size_t times[2] = { 0 }, points[2] = { 0 };

    for (size_t time = 0; time < regression->panel->time_count; time++)
        times[regression->instants[time].progress >= 0.5] += regression->instants[time].weight > 0;
    vector_for_each (track, &regression->panel->tracks) {
        if (!track->is_chosen || regression_track_slope(regression, track).information == 0)
            continue;
        for (const struct point *point = track->points; point < track->end; point++)
            points[regression->instants[point->time].progress >= 0.5] += point->weight > 0;
    }
    return MIN_OF(times[0], times[1]) >= FEWEST_TIMES_ON_SIDE &&
           MIN_OF(points[0], points[1]) >= FEWEST_CELLS_ON_SIDE;
}
