#pragma once

#include "base/error.h"
#include "profile/timeline.h"

/* By time, and equal times by their place in the input. Linear if the timeline is nearly sorted. Takes up
 * to half of the timeline's size again. */
struct error *timeline_sort(struct timeline *timeline, unsigned threads);
