#include "analysis/trend/panel.h"

#include <math.h>

#define NO_JUMP UINT32_MAX
#define FIRST_DISPERSION 0.02
#define MOST_DISPERSION 100
/* A point that stands out from both its neighbours by so many standard deviations is a lone spike. */
#define SPIKE_DEVIATIONS 4
#define SPIKE_ROUNDS 2
/* Of a point's noise, this much must be left once the factor of its time is fitted. */
#define LEAST_FREE_PART 0.25
/* How strongly a place is taken to be as noisy as the others, in degrees of freedom. */
#define NOISE_PRIOR 10
/* A share of nearly 1 still has some sampling error. */
#define LEAST_REST 0.01

void panel_init(struct panel *panel, const struct grid *grid)
{
    size_t times = grid->times.len;

    *panel = (struct panel){
        grid,
        times,
        .factors = memory_zeroed(times, sizeof(double)),
        .best_fit = memory_zeroed(times, sizeof(double)),
        .sum_weights = memory_zeroed(times, sizeof(double)),
        .points = memory_zeroed(grid->cells.len, sizeof(struct point)),
        .weights = memory_zeroed(grid->cells.len, sizeof(uint64_t)),
        .scratch = memory_zeroed(times, sizeof(double)),
    };
}

void panel_deinit(struct panel *panel)
{
    vector_deinit(&panel->tracks);
    free(panel->factors);
    free(panel->best_fit);
    free(panel->sum_weights);
    free(panel->points);
    free(panel->weights);
    free(panel->scratch);
}

void panel_choose_all(struct panel *panel, bool is_chosen)
{
    vector_for_each (track, &panel->tracks)
        track->is_chosen = is_chosen;
}

static void load(struct panel *panel, const column_vector *column, uint32_t first_time)
{
    const struct grid *grid = panel->grid;
    struct point *next = panel->points;

    vector_for_each (entry, column)
        panel->weights[entry->cell] += entry->weight;
    panel->tracks.len = 0;
    for (uint32_t place = 0; place < grid->places.len; place++) {
        struct track track = { place, next, next, .noise = 1 };
        double seen = 0, samples = 0;

        for (uint32_t i = grid->place_starts.items[place]; i < grid->place_starts.items[place + 1]; i++) {
            const struct cell *cell = &grid->cells.items[i];

            if (cell->weight && cell->time >= first_time) {
                double share = (double)panel->weights[i] / (double)cell->weight;

                *track.end++ = (struct point){ cell->time, share, cell->samples };
                seen += share * cell->samples;
                samples += cell->samples;
            }
            panel->weights[i] = 0;
        }
        if (seen == 0 || track.end - track.points < 2)
            continue;
        track.level = seen / samples;
        vector_push(&panel->tracks, track);
        next = track.end;
    }
}

static void view_track(struct panel *panel, struct track *track)
{
    double seen = 0, expected = 0, dispersion = panel->dispersion;

    for (const struct point *point = track->points; point < track->end; point++) {
        double factor = panel->factors[point->time];
        double worth = point->samples / (1 + dispersion * point->samples * track->level * factor);

        seen += worth * point->share;
        expected += worth * factor;
    }
    if (seen > 0 && expected > 0)
        track->level = seen / expected;
    for (struct point *point = track->points; point < track->end; point++) {
        double share = track->level * panel->factors[point->time];

        if (share <= 0) {
            point->ratio = point->sampling = point->weight = 0;
            continue;
        }

        double per_sample = 1 / (share * point->samples);
        point->ratio = point->share * point->samples * per_sample;
        point->sampling = MAX_OF(1 - share, LEAST_REST) * per_sample;
        point->weight = 1 / ((point->sampling + dispersion) * track->noise);
        panel->sum_weights[point->time] += point->weight;
    }
}

void panel_view(struct panel *panel, const double *factors)
{
    for (size_t time = 0; time < panel->time_count; time++) {
        panel->factors[time] = factors ? factors[time] : 1;
        panel->sum_weights[time] = 0;
    }
    vector_for_each (track, &panel->tracks)
        view_track(panel, track);
}

/* Noise is measured between neighbours in time, where neither a step nor a ramp adds much to it. Given their
 * `mean`, their `variance` is expected to be `sampling * mean + dispersion * product`. */
struct pair {
    double mean, variance, sampling, product;
    double free_part;
};

/* Of the point and the one before it. False if they tell nothing. */
static inline bool make_pair(const struct panel *panel, const struct point *point, bool is_fitted,
                             uint32_t jump, struct pair *pair)
{
    const struct point *earlier = point - 1;
    double gap = point->ratio - earlier->ratio;

    if (point->ratio + earlier->ratio == 0 || point->weight == 0 || earlier->weight == 0 ||
        (earlier->time < jump && jump <= point->time))
        return false;
    *pair = (struct pair){ (point->ratio + earlier->ratio) / 2, gap * gap / 2,
                           (point->sampling + earlier->sampling) / 2, point->ratio * earlier->ratio, 1 };
    if (!is_fitted)
        return true;
    pair->free_part -= (point->weight + earlier->weight) /
                       (panel->sum_weights[point->time] + panel->sum_weights[earlier->time]);
    return pair->free_part >= LEAST_FREE_PART;
}

static void measure_dispersion(struct panel *panel, bool is_fitted, uint32_t jump)
{
    double excess = 0, products = 0, freedom = 0, dispersion = panel->dispersion;
    struct pair pair;

    vector_for_each (track, &panel->tracks) {
        for (const struct point *point = track->points + 1; point < track->end; point++) {
            if (!make_pair(panel, point, is_fitted, jump, &pair))
                continue;

            double scale = pair.sampling + dispersion * pair.mean, worth = 1 / (scale * scale);
            excess += worth * (pair.variance - pair.free_part * pair.sampling * pair.mean);
            products += worth * pair.free_part * pair.product;
            freedom += pair.free_part;
        }
    }
    panel->dispersion = excess <= 0                            ? 0
                        : excess >= MOST_DISPERSION * products ? MOST_DISPERSION
                                                               : excess / products;
    panel->dispersion_freedom = FREEDOM_OF_PAIR * freedom;
}

static void measure_noise(struct panel *panel, uint32_t jump)
{
    struct pair pair;

    vector_for_each (track, &panel->tracks) {
        double sum = NOISE_PRIOR, freedom = NOISE_PRIOR;

        for (const struct point *point = track->points + 1; point < track->end; point++) {
            if (!make_pair(panel, point, panel->tracks.len > 1, jump, &pair))
                continue;
            sum += FREEDOM_OF_PAIR * pair.variance /
                   (pair.free_part * pair.mean * (pair.sampling + panel->dispersion * pair.mean));
            freedom += FREEDOM_OF_PAIR;
        }
        track->noise = fmax(sum / freedom, 1);
    }
}

/* Flattens the points that lie far above both neighbours, or with a `sign` of -1 below. A step or a ramp has
 * none. */
static bool flatten(struct panel *panel, const struct track *track, double sign)
{
    /* To lift the first or the last point would lengthen a spike beside it into a step. */
    int margin = sign < 0;
    bool has_spikes = false;

    for (struct point *point = track->points + margin; point < track->end - margin; point++) {
        double earlier = point[point > track->points ? -1 : 1].ratio;
        double later = point[point + 1 < track->end ? 1 : -1].ratio;
        double nearest = sign * MAX_OF(sign * earlier, sign * later), gap = sign * (point->ratio - nearest);
        double variance =
            point->sampling * MAX_OF(point->ratio, nearest) + panel->dispersion * nearest * nearest;

        if (gap * fabs(gap) > SPIKE_DEVIATIONS * SPIKE_DEVIATIONS * variance) {
            point->ratio = nearest;
            point->share = nearest * track->level;
            has_spikes = true;
        }
    }
    return has_spikes;
}

static void remove_spikes(struct panel *panel)
{
    bool has_spikes = true;

    for (int round = 0; round < SPIKE_ROUNDS && has_spikes; round++) {
        has_spikes = false;
        measure_dispersion(panel, false, NO_JUMP);
        vector_for_each (track, &panel->tracks) {
            /* Spikes go first, or what lies between two would pass for a dip. */
            has_spikes |= flatten(panel, track, 1);
            has_spikes |= flatten(panel, track, -1);
        }
        panel_view(panel, NULL);
    }
}

static void fit_times(struct panel *panel)
{
    double *sums = panel->scratch;

    explicit_bzero(sums, panel->time_count * sizeof(*sums));
    vector_for_each (track, &panel->tracks) {
        for (const struct point *point = track->points; point < track->end; point++)
            sums[point->time] += point->weight * point->ratio;
    }
    for (size_t time = 0; time < panel->time_count; time++) {
        double weight = panel->sum_weights[time];

        panel->best_fit[time] =
            panel->factors[time] * (panel->tracks.len > 1 && weight > 0 ? sums[time] / weight : 1);
    }
}

void panel_fit(struct panel *panel, const column_vector *column, uint32_t first_time)
{
    load(panel, column, first_time);
    panel->dispersion = FIRST_DISPERSION;
    panel_view(panel, NULL);
    remove_spikes(panel);
    fit_times(panel);
    panel_view(panel, panel->best_fit);
    measure_dispersion(panel, panel->tracks.len > 1, NO_JUMP);
    fit_times(panel);
    panel_view(panel, panel->best_fit);
}

void panel_allow_jump(struct panel *panel, uint32_t time)
{
    measure_dispersion(panel, panel->tracks.len > 1, time);
    measure_noise(panel, time);
    panel_view(panel, panel->best_fit);
}
