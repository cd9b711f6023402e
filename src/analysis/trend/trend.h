/* What changed, since when, and where? docs/trend.md tells the method.
 *
 * grid.h arranges the files. For each function, sieve.h says whether it is worth a look, panel.h what its
 * shares would be if nothing changed, and finder.h whether they did. This file weighs the findings against
 * one another. The caller brings the functions' columns, which need not be in memory all at once, in two
 * rounds:
 *
 *     trend_init(), and trend_expect() for every function;
 *     trend_examine() for every function, on any threads;
 *     trend_rank(), trend_settle() for each candidate in its order, and trend_conclude(). */
#pragma once

#include <pthread.h>

#include "analysis/moderation.h"
#include "analysis/multiplicity.h"
#include "analysis/trend/finder.h"
#include "profile/name_table.h"

struct trend_options {
    double confidence;    /* in percent, for all functions together */
    double percent_limit; /* a change needs this share before or after */
};

struct trend_change {
    uint32_t name;
    struct finding finding;
    double before, after; /* the mean share of the finding's places, in percent */
    double mean;          /* the function's share of everything, from 0 to 1 */
    double strength;      /* the change over the margin of its interval */
    double sure_size;     /* in points, summed over the places: how large the change is at least */
};

typedef VECTOR(struct trend_change) trend_change_vector;

struct trend {
    const struct grid *grid;
    const struct name_table *names;
    struct trend_options options;
    size_t function_count;
    trend_change_vector changes; /* the strongest first */
    size_t follower_count;       /* functions whose share only gave way to those changes */

    struct test_family family;
    uint64_t *time_weights; /* of all places */
    uint64_t *taken;        /* by cell: the weight of the functions in `changes` */

    pthread_mutex_t lock; /* guards the rest during trend_examine() */
    trend_change_vector candidates;
    VECTOR(struct variance_point) variances;
    VECTOR(double) likenesses;
};

/* Borrows the grid and the names. */
void trend_init(struct trend *trend, const struct grid *grid, const struct name_table *names,
                const struct trend_options *options);
void trend_deinit(struct trend *trend);

/* `mean` is the function's share of everything, from 0 to 1. */
void trend_expect(struct trend *trend, double mean);

/* One thread's working memory for trend_examine(). */
struct finder *trend_create_finder(const struct trend *trend);
void trend_destroy_finder(struct finder *finder);

void trend_examine(struct trend *trend, struct finder *finder, uint32_t name, double mean,
                   const column_vector *column);

/* Keeps the candidates that are found. One that may explain another comes before it. */
void trend_rank(struct trend *trend);

/* Adds the candidate to the changes, unless those before it explain it. */
void trend_settle(struct trend *trend, struct trend_change *candidate, const column_vector *column);

/* Puts the changes in their order. */
void trend_conclude(struct trend *trend);
