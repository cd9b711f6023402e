/* Turns what the repetitions say of one series into an interval for its change.
 *
 * The direct test looks at the weights as they are, and assumes nothing about other functions. The paired
 * test does so too, and is sharper where the machine drifts and the sides were recorded in turns. The paced
 * test (pace.h) is the sharpest, but cannot tell whether the function got slower or the others faster. It
 * therefore counts only where the weights themselves lean the same way. The tests share the series' chance
 * of a false alarm. */
#pragma once

#include "analysis/estimate.h"

enum trial {
    TRIAL_DIRECT,
    TRIAL_PAIRED,
    TRIAL_PACED,
    TRIAL_COUNT,
};

struct evidence {
    struct estimate trials[TRIAL_COUNT]; /* one that cannot be made has no degrees of freedom */
    /* No interval is narrower than this known error makes it: counts of samples can agree exactly by chance.
     */
    double least_error;
    double tail;   /* the chance that it may spend on a false alarm in each direction */
    double before; /* the mean on that side */
};

struct interval {
    double low, high;
    double margin; /* without the paced test */
};

struct interval evidence_interval(const struct evidence *evidence, struct critical_cache *cache);

/* The smallest change that is found 9 times in 10. */
double evidence_reach(const struct evidence *evidence, struct critical_cache *cache);

/* How many repetitions a side give this reach, where the evidence is of `before` and `after`; or 0 if a
 * thousand do not. */
unsigned evidence_repetitions_for(const struct evidence *evidence, double reach, double before, double after,
                                  struct critical_cache *cache);
