#include "analysis/flame/clock.h"

#define READINGS_MAX 16000

void flame_clock_init(struct flame_clock *clock, const struct profile *profile, uint64_t total_weight)
{
    uint64_t place = 0;

    *clock = (struct flame_clock){ .has_times = true };
    vector_for_each (timeline, &profile->timelines) {
        clock->origin = TIME_UNKNOWN;
        for (size_t i = 0; i < timeline->len; i++) {
            const struct timed_sample *sample = &timeline->samples[i];

            if (sample->node == STACK_NONE || !sample->weight)
                continue;
            clock->has_times &= sample->time != TIME_UNKNOWN;
            clock->origin = MIN_OF(clock->origin, sample->time);
            if (!clock->readings.len ||
                place - vector_last(&clock->readings)->place > (total_weight - 1) / READINGS_MAX)
                vector_push(&clock->readings, (struct clock_reading){ place, sample->time - clock->origin });
            place += sample->weight;
        }
    }
    if (profile->timelines.len != 1)
        clock->origin = TIME_UNKNOWN;
}

void flame_clock_deinit(struct flame_clock *clock)
{
    vector_deinit(&clock->readings);
}
