/* Looks for a change in one function after another. A finder is one thread's working memory. */
#pragma once

#include "analysis/trend/places.h"
#include "analysis/trend/sieve.h"

/* The most degrees of freedom that other functions can lend a trial. */
#define FINDER_LENT_FREEDOM 24

struct finding {
    uint32_t first_time; /* the earlier ones were left out */
    struct course course;
    int direction;    /* 1 or -1 */
    id_vector places; /* in their order; the caller releases it */

    double strength_of_split; /* the change over its margin, so it is found from 1 up */
    struct trial of_all;      /* to be judged once other functions have told what is usual */
    double tail;              /* that `of_all` may spend */
};

struct finder {
    struct panel panel;
    struct regression regression;
    struct rhythm rhythm;
    struct sieve sieve;
    struct critical_cache cache;
    split_item_vector items;
    bool may_be_moderated;
    /* Of the last function, whether it has a finding or not; NAN unless its places move together. */
    double likeness;
};

/* The finder must not move. */
void finder_init(struct finder *finder, const struct grid *grid, bool may_be_moderated);
void finder_deinit(struct finder *finder);

/* `chance` is what the function may spend on a false alarm. False if it has no finding. */
bool finder_find(struct finder *finder, const column_vector *column, double chance, struct finding *finding);
