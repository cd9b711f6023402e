/* From measurements to a difference with its standard error, and from there to an interval. */
#pragma once

#include "analysis/distributions.h"

/* The mean and the spread of values that come one by one. Zero has none. */
struct moments {
    double count, mean;
    double squares; /* of the distances from the mean, summed */
};

static inline void moments_add(struct moments *moments, double value)
{
    double distance = value - moments->mean;

    moments->mean += distance / ++moments->count;
    moments->squares += distance * (value - moments->mean);
}

/* Adds zeros until there are `count` values: a function that a file lacks weighs 0 there. */
void moments_fill(struct moments *moments, double count);

/* A variance, and the degrees of freedom that tell how well it is known: INFINITY if exactly. */
struct spread {
    double variance, freedom;
};

/* Of one value, within two groups. Neither is empty. Two single values give zeros. */
struct spread spread_within(struct moments first, struct moments second);

struct estimate {
    double value, error; /* the error is the standard error */
    double freedom;
};

/* The second mean less the first, where one value has this spread: Student's two-sample test. If the smaller
 * group varies more than the larger, the error grows to Welch's. */
struct estimate estimate_difference(struct moments first, struct moments second, struct spread spread);

/* How far the interval reaches to either side, if the truth may lie beyond each end with the chance `tail`.
 * INFINITY if there is no degree of freedom. */
double estimate_margin(struct estimate estimate, double tail, struct critical_cache *cache);
