/* Tests whether the chosen tracks of a panel, in its present view, follow a course.
 *
 * Each track is compared only with itself, so places may differ, come and go. Their residuals are then summed
 * by time, and the error comes from that one series: what the places have in common at a time, such as a
 * day's traffic, counts once and not once for each of them. */
#pragma once

#include "analysis/estimate.h"
#include "analysis/trend/panel.h"

/* Sums over the chosen tracks at one time. */
struct instant {
    double weight;   /* 0 if they have no point then */
    double lever;    /* of the weights times the progress, less its track's mean */
    double residual; /* a mean */
    double fit;      /* the mean ratio that the regression expects */
    double progress;
};

struct regression {
    struct panel *panel;
    struct instant *instants; /* by time */
    struct slope slope;
    size_t time_count, point_count, track_count; /* of those with a weight */
    double sampling_part;                        /* of the points' variance */
};

void regression_init(struct regression *regression, struct panel *panel);
void regression_deinit(struct regression *regression);

/* A course that no time reaches, for residuals around a constant. */
#define NO_COURSE ((struct course){ UINT32_MAX, UINT32_MAX })

void regression_fit(struct regression *regression, struct course course);

/* Of any track, for the course of the last fit. */
struct slope regression_track_slope(const struct regression *regression, const struct track *track);

/* The variance that the residuals of one time share, beyond that of their points. */
double regression_common_variance(const struct regression *regression);

#define MOST_MEMORY 0.9

struct trial {
    struct estimate change; /* the slope, with the error that the series of residuals shows */
    double least_error;     /* the error if the points vary independently */
    double variance;        /* of one residual in the series */
    double leverage;        /* by which such a variance enters that of the slope */
    double common_part;     /* of that variance: what the points at one time have in common */
    double likeness;        /* the correlation of a residual with the one before it */
    double memory;          /* what that is taken to be in truth, from 0 up; it widens the interval */
};

/* `is_fitted` says that the view is the panel's best fit. The factors of another have used up
 * `spent_freedom`. */
struct trial regression_test(const struct regression *regression, bool is_fitted, double spent_freedom);

/* The slope, less its skew, over its error if the points vary independently, when each track has lost the
 * point that supports it most. It is positive if that has the sign of the whole slope. */
double regression_z_without_best(const struct regression *regression);

/* The change over the margin of its interval, so it is found from 1 up. */
double trial_strength(const struct trial *trial, double tail, struct critical_cache *cache);

/* Shares are skewed, so chance gives a few of them a far higher mean more often than a normal distribution
 * says. These are the factors by which the slope must shrink to be taken for normal: if the shares are counts
 * of samples, and whether they are that or vary by factors. The second is at most 1. */
double slope_skew_of_counts(struct slope slope);
double slope_skew(struct slope slope);
