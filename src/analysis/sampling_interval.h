#pragma once

#include "profile/timeline.h"

/* Its CPU, or its thread. */
static inline int32_t sample_lane(const struct name_table *names, const struct timed_sample *sample,
                                  bool by_cpu)
{
    return by_cpu ? sample->cpu : labels_get(names, sample->labels).tid;
}

/* The median of the gaps between consecutive samples of one lane, all lanes pooled; 0 if there are none.
 * The timeline is sorted. `lanes` receives those that occur. */
uint64_t sampling_interval(const struct name_table *names, const struct timeline *timeline, bool by_cpu,
                           id_vector *lanes);
