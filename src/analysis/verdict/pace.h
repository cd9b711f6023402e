/* A machine runs one repetition faster than the next, which moves all functions together and is often most of
 * the noise. The functions whose shares keep in step show each repetition's pace. An analysis of covariance
 * takes it out, with a slope for each function, as not all feel it alike. */
#pragma once

#include "analysis/verdict/series.h"

/* Gives each series its `pace`, and learns how they vary beyond it. Each side has two repetitions at least.
 */
void pace_series(struct series_table *table, struct moderation *moderation);

/* False if the series leaves too little of the profile to set the pace. */
static inline bool pace_is_known(const struct series *series)
{
    return series->pace.mean > 0 && series_mean(series, SCALE_WEIGHT) > 0;
}

/* The change in weight, had both sides run at the same pace. */
struct estimate pace_change(const struct series *series, const struct moderation *moderation);
