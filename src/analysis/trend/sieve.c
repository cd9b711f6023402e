#include "analysis/trend/sieve.h"

#include <math.h>

#include "analysis/trend/split.h"

/* Of a cut's distance from the nearer end. A step between two cuts then loses a tenth of its z at most. */
#define CUT_GROWTH 1.45
#define BINS_PER_Z 2

static void place_cuts(struct sieve *sieve, uint32_t first_time, uint32_t end)
{
    uint32_t distances[SIEVE_CUTS_MAX / 2], span = end - first_time;
    size_t count = 0;

    for (uint32_t distance = 2; 2 * distance < span && count + 1 < ARRAY_LEN(distances);
         distance = MAX_OF(distance + 1, (uint32_t)(distance * CUT_GROWTH)))
        distances[count++] = distance;
    for (size_t i = 0; i < count; i++)
        sieve->cuts[sieve->cut_count++] = first_time + distances[i];
    sieve->cuts[sieve->cut_count++] = first_time + span / 2;
    while (count)
        sieve->cuts[sieve->cut_count++] = end - distances[--count];
}

void sieve_init(struct sieve *sieve, const struct grid *grid, uint32_t first_time)
{
    *sieve = (struct sieve){ grid, .blocks = memory_zeroed(grid->times.len, sizeof(*sieve->blocks)) };
    place_cuts(sieve, first_time, (uint32_t)grid->times.len);
    for (size_t time = 0, block = 0; time < grid->times.len; time++) {
        while (block < sieve->cut_count && sieve->cuts[block] <= time)
            block++;
        sieve->blocks[time] = (uint8_t)block;
    }
}

void sieve_deinit(struct sieve *sieve)
{
    free(sieve->blocks);
    free(sieve->samples);
    free(sieve->seen);
    free(sieve->is_seen);
    vector_deinit(&sieve->seen_places);
}

/* Both arrays go by block. `expected` may be in any scale. */
static void add_place(struct sieve *sieve, const double *seen, const double *expected)
{
    double all_seen = 0, all_expected = 0, seen_after = 0, expected_after = 0;

    for (size_t block = 0; block <= sieve->cut_count; block++) {
        all_seen += seen[block];
        all_expected += expected[block];
    }
    for (size_t cut = sieve->cut_count; all_seen > 0 && cut--;) {
        seen_after += seen[cut + 1];
        expected_after += expected[cut + 1];

        double part = expected_after / all_expected, information = all_seen * part * (1 - part);
        if (information <= 1e-9 * all_seen)
            continue;

        double score = seen_after - all_seen * part,
               at = score / sqrt(information) * BINS_PER_Z + SIEVE_BINS / 2.0;
        struct sieve_bin *bin = &sieve->bins[cut][(int)MIN_OF(MAX_OF(at, 0), SIEVE_BINS - 1)];
        slope_add(&bin->slope, (struct slope){ score, information, information * part });
        bin->count++;
    }
}

/* 0 unless it is above `least`. */
static double score_of(double z, struct slope slope, double penalty, double least)
{
    if (z * z - penalty <= least)
        return 0;
    z *= fmin(slope_skew_of_counts(slope), 1);
    return z * z - penalty > least ? z * z - penalty : 0;
}

static void try_splits(const struct sieve *sieve, size_t cut, struct sieve_bin all, int direction,
                       double least, struct sieve_result *result)
{
    struct sieve_bin part = { 0 };

    for (int i = 0; i < SIEVE_BINS / 2; i++) {
        const struct sieve_bin *bin = &sieve->bins[cut][direction > 0 ? SIEVE_BINS - 1 - i : i];

        slope_add(&part.slope, bin->slope);
        part.count += bin->count;
        if (!bin->count || part.count == all.count)
            continue;

        double z = split_contrast(part.slope, all.slope), bar = fmax(least, result->score_of_split);
        double score = z * z > bar ? score_of(z, part.slope, split_penalty(part.count, all.count), bar) : 0;
        if (score > 0) {
            result->score_of_split = score;
            result->time_of_split = sieve->cuts[cut];
        }
    }
}

/* Leaves the bins empty. */
static struct sieve_result take_result(struct sieve *sieve, double least)
{
    struct sieve_result result = { 0 };

    for (size_t cut = 0; cut < sieve->cut_count; cut++) {
        struct sieve_bin all = { 0 };

        for (size_t i = 0; i < SIEVE_BINS; i++) {
            slope_add(&all.slope, sieve->bins[cut][i].slope);
            all.count += sieve->bins[cut][i].count;
        }
        if (!all.count)
            continue;
        result.score_of_all =
            fmax(result.score_of_all,
                 score_of(all.slope.score / sqrt(all.slope.information), all.slope, 0, least));
        try_splits(sieve, cut, all, 1, least, &result);
        try_splits(sieve, cut, all, -1, least, &result);
        memset(sieve->bins[cut], 0, sizeof(sieve->bins[cut]));
    }
    return result;
}

static void count_samples(struct sieve *sieve)
{
    size_t places = sieve->grid->places.len, blocks = sieve->cut_count + 1;

    sieve->samples = memory_zeroed(places * blocks, sizeof(*sieve->samples));
    sieve->seen = memory_zeroed(places * blocks, sizeof(*sieve->seen));
    sieve->is_seen = memory_zeroed(places, sizeof(*sieve->is_seen));
    vector_for_each (cell, &sieve->grid->cells)
        sieve->samples[cell->place * blocks + sieve->blocks[cell->time]] += cell->samples;
}

struct sieve_result sieve_counts(struct sieve *sieve, const column_vector *column, double least_score)
{
    size_t blocks = sieve->cut_count + 1;

    if (!sieve->samples)
        count_samples(sieve);
    vector_for_each (entry, column) {
        const struct cell *cell = &sieve->grid->cells.items[entry->cell];

        if (!sieve->is_seen[cell->place])
            vector_push(&sieve->seen_places, cell->place);
        sieve->is_seen[cell->place] = true;
        sieve->seen[cell->place * blocks + sieve->blocks[cell->time]] +=
            (double)entry->weight / (double)cell->weight * cell->samples;
    }
    vector_for_each (place, &sieve->seen_places) {
        add_place(sieve, &sieve->seen[*place * blocks], &sieve->samples[*place * blocks]);
        memset(&sieve->seen[*place * blocks], 0, blocks * sizeof(*sieve->seen));
        sieve->is_seen[*place] = false;
    }
    sieve->seen_places.len = 0;
    return take_result(sieve, least_score);
}

struct sieve_result sieve_panel(struct sieve *sieve, const struct panel *panel, double least_score)
{
    vector_for_each (track, &panel->tracks) {
        double seen[SIEVE_CUTS_MAX + 1] = { 0 }, expected[SIEVE_CUTS_MAX + 1] = { 0 };

        for (const struct point *point = track->points; point < track->end; point++) {
            seen[sieve->blocks[point->time]] += point->weight * point->ratio;
            expected[sieve->blocks[point->time]] += point->weight;
        }
        add_place(sieve, seen, expected);
    }
    return take_result(sieve, least_score);
}
