/* One function's shares in all cells, with what is expected of them if nothing changes.
 *
 * A share is expected to be the level of its place times a factor of its time. Its variance, relative to
 * that, is the sampling error plus a dispersion that the function has everywhere. The choice of the times'
 * factors is a view: with a rhythm alone, a change of all places shows; with the factors that fit best, only
 * what sets some places apart from the others. */
#pragma once

#include "analysis/trend/grid.h"

/* The differences between neighbours overlap, so each is worth less than a degree of freedom. */
#define FREEDOM_OF_PAIR (2.0 / 3)

struct point {
    uint32_t time;
    double share, samples; /* the share is from 0 to 1 */
    /* In the present view. */
    double ratio;    /* to what is expected */
    double sampling; /* the variance that sampling gives the ratio */
    double weight;   /* 1 over all of its variance; 0 where nothing is expected */
};

/* The sums of a regression of ratios on a course's progress, within places. The slope is `score` over
 * `information`, and its variance 1 over that. */
struct slope {
    double score, information;
    double progress; /* its mean, times the information */
};

static inline void slope_add(struct slope *sum, struct slope more)
{
    sum->score += more.score;
    sum->information += more.information;
    sum->progress += more.progress;
}

/* The points of a place that has the function, in the order of time. */
struct track {
    uint32_t place;
    struct point *points, *end;
    double level;
    double noise;   /* by what factor its variance exceeds that of the others; at least 1 */
    bool is_chosen; /* for the tests, which look at a set of tracks */
};

struct panel {
    const struct grid *grid;
    size_t time_count;
    VECTOR(struct track) tracks;
    double dispersion, dispersion_freedom;
    /* By time. */
    double *factors;     /* of the present view */
    double *best_fit;    /* the factors that take out all that the places have in common */
    double *sum_weights; /* of all points in the present view */

    struct point *points;
    uint64_t *weights; /* by cell; all 0 between calls */
    double *scratch;
};

void panel_init(struct panel *panel, const struct grid *grid);
void panel_deinit(struct panel *panel);

/* Takes the cells from `first_time` on, flattens lone spikes, and fits the rest. Leaves the view of
 * `best_fit`. */
void panel_fit(struct panel *panel, const column_vector *column, uint32_t first_time);

/* In the view of `best_fit`: measures the dispersion again, without the jump to this time. */
void panel_allow_jump(struct panel *panel, uint32_t time);

/* NULL stands for factors of 1. */
void panel_view(struct panel *panel, const double *factors);

void panel_choose_all(struct panel *panel, bool is_chosen);
