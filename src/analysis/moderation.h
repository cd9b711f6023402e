/* Variance moderation, by Smyth's empirical Bayes method. A few repetitions tell little about one function's
 * variance, but functions of like weight vary alike. So each variance is drawn towards that of its
 * neighbours in weight, and gains as many degrees of freedom as their agreement is worth.
 *
 * The functions must vary independently. Divide out whatever moves them all, as by taking shares. */
#pragma once

#include "analysis/estimate.h"
#include "base/vector.h"

struct variance_point {
    double mean, variance;
};

/* What is expected of the functions from `least_mean` up to the band before: a variance of
 * `scale * mean * (1 + mean / knee)`. Below the knee sampling error prevails, and above it the machine's. */
struct variance_band {
    double least_mean, scale, knee, freedom;
};

/* Zero changes no variance. */
struct moderation {
    VECTOR(struct variance_band) bands; /* the heaviest first */
};

/* Each variance has `freedom` degrees. Reorders the points, and ignores those with a zero. */
void moderation_init(struct moderation *moderation, struct variance_point *points, size_t count,
                     double freedom);
void moderation_deinit(struct moderation *moderation);

/* The degrees of freedom that it adds are whole, which suits a critical_cache. */
struct spread moderation_apply(const struct moderation *moderation, double mean, struct spread own);
