/* For each lane, its own samples raise a level and all others lower it. The stretches are the maximal rises
 * of that level, as Ruzzo and Tompa find them. */
#include "analysis/tolerant_runs.h"

/* A stretch that a later one may still join. */
struct rise {
    size_t first, end, own_before, own_after; /* the last two count the lane's samples */
    size_t lower;                             /* the nearest earlier rise that starts no higher */
};

struct lane {
    int32_t id;
    size_t own;
    VECTOR(struct rise) rises;
};

struct search {
    uint32_t tolerance;
    size_t min_samples;
    lane_stretch_vector *found;
};

static __int128 level(const struct search *search, size_t index, size_t own)
{
    return (__int128)own * search->tolerance - (__int128)(index - own) * (MILLION - search->tolerance);
}

static void flush(const struct search *search, struct lane *lane)
{
    vector_for_each (rise, &lane->rises) {
        if (rise->end - rise->first >= search->min_samples)
            vector_push(search->found, (struct lane_stretch){ rise->first, rise->end,
                                                              rise->own_after - rise->own_before, lane->id });
    }
    lane->rises.len = 0;
}

static void add_piece(const struct search *search, struct lane *lane, size_t first, size_t end)
{
    struct rise rise = { first, end, lane->own, lane->own + (end - first) };

    lane->own = rise.own_after;
    for (;;) {
        const struct rise *rises = lane->rises.items;
        __int128 start = level(search, rise.first, rise.own_before);
        size_t lower = lane->rises.len; /* an index plus 1 */

        while (lower && level(search, rises[lower - 1].first, rises[lower - 1].own_before) > start)
            lower = rises[lower - 1].lower;
        rise.lower = lower;
        if (!lower) {
            flush(search, lane);
            break;
        }

        const struct rise *earlier = &rises[lower - 1];
        if (level(search, earlier->end, earlier->own_after) > level(search, rise.end, rise.own_after))
            break;
        rise.first = earlier->first;
        rise.own_before = earlier->own_before;
        lane->rises.len = lower - 1;
    }
    vector_push(&lane->rises, rise);
}

static int compare_starts(const void *left, const void *right)
{
    return ORDER_OF(((const struct lane_stretch *)left)->first, ((const struct lane_stretch *)right)->first);
}

/* Stretches cannot cross, but the samples that one tolerates may be another. */
static void drop_inner(lane_stretch_vector *stretches)
{
    size_t kept = 0;

    vector_sort(stretches, compare_starts);
    vector_for_each (stretch, stretches) {
        if (!kept || stretch->first >= stretches->items[kept - 1].end)
            stretches->items[kept++] = *stretch;
    }
    stretches->len = kept;
}

void tolerant_runs_find(const struct name_table *names, const struct run_report *report, uint32_t tolerance,
                        size_t min_samples, lane_stretch_vector *stretches)
{
    struct search search = { tolerance, min_samples, stretches };
    CLEANUP(id_map_deinit) struct id_map indexes = { 0 };
    VECTOR(struct lane) lanes = { 0 };
    size_t after_gap = 0;

    for (size_t first = 0, end = 0; first < report->busy_len; first = end) {
        int32_t id = sample_lane(names, &report->busy[first], report->by == RUN_BY_CPU);
        uint32_t index = id_map_intern(&indexes, (uint32_t)id, (uint32_t)lanes.len + 1) - 1;

        if (index >= lanes.len)
            vector_push(&lanes, (struct lane){ id });
        if (first && run_report_has_gap_before(report, first))
            after_gap = first;
        end = run_report_piece_end(names, report, first);

        struct lane *lane = &lanes.items[index];
        if (lane->rises.len && vector_last(&lane->rises)->end <= after_gap)
            flush(&search, lane);
        add_piece(&search, lane, first, end);
    }
    vector_for_each (lane, &lanes) {
        flush(&search, lane);
        vector_deinit(&lane->rises);
    }
    vector_deinit(&lanes);
    drop_inner(stretches);
}
