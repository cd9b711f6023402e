#include "analysis/bursts/stretch.h"

#include <math.h>

#define TRIM_ROUNDS 4

double stretch_evidence(const struct stretch *stretch, double usual)
{
    double hits = stretch->hits, misses = stretch_len(stretch) - hits, share = hits / (hits + misses);

    if (share <= usual)
        return 0;
    return hits * log(share / usual) + (misses > 0 ? misses * log((1 - share) / (1 - usual)) : 0);
}

bool stretch_is_long_enough(const struct capture *capture, const struct stretch *stretch)
{
    uint64_t span = stretch_last_time(capture, stretch) - stretch_first_time(capture, stretch);

    return are_enough_hits(capture, stretch->hits) &&
           span >= capture->min_duration - MIN_OF(capture->interval, capture->min_duration);
}

/* Some of a stretch's streaks. */
struct part {
    size_t first, end;
    uint32_t hits;
};

static struct part best_part(const streak_vector *streaks, double gain, double loss)
{
    struct part best = { 0 }, part = { 0 };
    double best_sum = 0, sum = 0;

    for (size_t i = 0; i < streaks->len; i++) {
        const struct streak *streak = &streaks->items[i];

        sum -= i ? loss * (streak->first - streak[-1].end) : 0;
        if (sum <= 0) {
            sum = 0;
            part = (struct part){ .first = i };
        }
        sum += gain * (streak->end - streak->first);
        part.hits += streak->end - streak->first;
        part.end = i + 1;
        if (sum > best_sum) {
            best_sum = sum;
            best = part;
        }
    }
    return best;
}

void stretch_trim(struct stretch *stretch, double usual)
{
    struct streak *streaks = stretch->streaks.items;
    struct part part = { 0, stretch->streaks.len, stretch->hits };

    /* The best ends depend on the share between them, and that on the ends. */
    for (int round = 0; round < TRIM_ROUNDS; round++) {
        double share = (part.hits + 0.5) / (streaks[part.end - 1].end - streaks[part.first].first + 1.0);

        if (share <= usual)
            break;
        part = best_part(&stretch->streaks, log(share / usual), log((1 - usual) / (1 - share)));
    }
    stretch->hits = part.hits;
    stretch->streaks.len = part.end - part.first;
    memmove(streaks, streaks + part.first, stretch->streaks.len * sizeof(*streaks));
}

void stretches_sweep(stretch_vector *stretches)
{
    size_t kept = 0;

    vector_for_each (stretch, stretches) {
        if (stretch->is_dropped)
            vector_deinit(&stretch->streaks);
        else
            stretches->items[kept++] = *stretch;
    }
    stretches->len = kept;
}

void stretches_deinit(stretch_vector *stretches)
{
    vector_for_each (stretch, stretches)
        vector_deinit(&stretch->streaks);
    vector_deinit(stretches);
}
