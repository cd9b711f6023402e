#pragma once

#include "base/error.h"
#include "profile/timeline.h"

/* Sorts by time, and equal times by their place in the input. Takes linear time if the timeline is nearly
 * sorted, and extra memory of up to half the timeline's size. */
struct error *timeline_sort(struct timeline *timeline, unsigned threads);
