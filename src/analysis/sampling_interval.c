#include "analysis/sampling_interval.h"

#include "base/mapped.h"
#include "base/threshold.h"

#define DIGIT_BITS THRESHOLD(11, 3)

/* The value that would be at `rank` if they were sorted, found digit by digit. Linear for any values, which
 * it reorders. */
static uint64_t select_rank(uint64_t *values, size_t len, size_t rank)
{
    uint64_t differing = 0;

    for (size_t i = 0; i < len; i++)
        differing |= values[i] ^ values[0];
    for (int bits = differing ? 64 - __builtin_clzll(differing) : 0; bits > 0; bits -= DIGIT_BITS) {
        size_t counts[1 << DIGIT_BITS] = { 0 }, digit = 0, kept = 0;
        int shift = MAX_OF(bits - DIGIT_BITS, 0);

        for (size_t i = 0; i < len; i++)
            counts[(values[i] >> shift) % ARRAY_LEN(counts)]++;
        for (; rank >= counts[digit]; digit++)
            rank -= counts[digit];
        for (size_t i = 0; i < len; i++) {
            uint64_t value = values[i];

            if ((value >> shift) % ARRAY_LEN(counts) == digit) {
                values[i] = values[kept];
                values[kept++] = value;
            }
        }
        len = kept;
    }
    return values[0];
}

static uint64_t median(uint64_t *values, size_t len)
{
    uint64_t upper = select_rank(values, len, len / 2), lower = 0;
    size_t below = 0;

    for (size_t i = 0; i < len; i++) {
        below += values[i] < upper;
        lower = values[i] < upper ? MAX_OF(lower, values[i]) : lower;
    }
    return len % 2 || below < len / 2 ? upper : lower + (upper - lower) / 2;
}

uint64_t sampling_interval(const struct name_table *names, const struct timeline *timeline, bool by_cpu,
                           id_vector *lanes)
{
    uint64_t *gaps = mapped_resize(NULL, 0, timeline->len * sizeof(*gaps));
    VECTOR(uint64_t) last_times = { 0 };
    struct id_map indexes = { 0 };
    size_t len = 0;

    for (size_t i = 0; i < timeline->len; i++) {
        const struct timed_sample *sample = &timeline->samples[i];
        uint32_t lane = (uint32_t)sample_lane(names, sample, by_cpu);
        uint32_t index = id_map_intern(&indexes, lane, (uint32_t)last_times.len + 1) - 1;

        if (index >= last_times.len) {
            vector_push(&last_times, sample->time);
            vector_push(lanes, lane);
        } else {
            gaps[len++] = sample->time - last_times.items[index];
            last_times.items[index] = sample->time;
        }
    }

    uint64_t interval = len ? median(gaps, len) : 0;
    mapped_resize(gaps, timeline->len * sizeof(*gaps), 0);
    vector_deinit(&last_times);
    id_map_deinit(&indexes);
    return interval;
}
