/* The axis of a flame chart. Frames are as wide as their weights, so time does not pass evenly along it: idle
 * stretches take no room, and threads that run together lie one after another. */
#pragma once

#include "profile/profile.h"

/* Where a sample starts, and its time since its input's first. */
struct clock_reading {
    uint64_t place, time;
};

struct flame_clock {
    VECTOR(struct clock_reading) readings; /* of a long chart, only some */
    bool has_times;                        /* otherwise the axis tells the places themselves */
    uint64_t origin; /* the time of the first sample; TIME_UNKNOWN unless there is just one input */
};

void flame_clock_init(struct flame_clock *clock, const struct profile *profile, uint64_t total_weight);
/* Zero may be passed. */
void flame_clock_deinit(struct flame_clock *clock);
