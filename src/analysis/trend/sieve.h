/* A quick look for steps, at a few times only, that tells where a closer one is worth while. Its scores are
 * squares of a z, less the penalty of a split. */
#pragma once

#include "analysis/trend/panel.h"

#define SIEVE_CUTS_MAX 64
#define SIEVE_BINS 16

struct sieve {
    const struct grid *grid;
    /* The times that are tried, which lie closer together towards both ends. Blocks lie between them. */
    uint32_t cuts[SIEVE_CUTS_MAX];
    size_t cut_count;
    uint8_t *blocks; /* by time */

    /* At each cut, the places are sorted into bins by their z. */
    struct sieve_bin {
        struct slope slope;
        size_t count;
    } bins[SIEVE_CUTS_MAX][SIEVE_BINS];

    /* For sieve_counts(): by place and block. */
    double *samples, *seen;
    bool *is_seen; /* by place */
    id_vector seen_places;
};

/* For the times from `first_time` on. */
void sieve_init(struct sieve *sieve, const struct grid *grid, uint32_t first_time);
void sieve_deinit(struct sieve *sieve);

struct sieve_result {
    double score_of_all, score_of_split; /* 0 unless they are above `least_score` */
    uint32_t time_of_split;
};

/* Takes sampling for the only noise, so its scores are too high if anything. It costs as much as the column
 * is long, and not as the grid is large. */
struct sieve_result sieve_counts(struct sieve *sieve, const column_vector *column, double least_score);

/* Looks at the panel's present view. */
struct sieve_result sieve_panel(struct sieve *sieve, const struct panel *panel, double least_score);
