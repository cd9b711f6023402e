/* The candidates for runs, when a share of their samples may be other lanes'. */
#pragma once

#include "analysis/runs.h"
#include "analysis/sampling_interval.h"

/* Busy samples from `first` up to `end`, which begin and end with the lane's own. */
struct lane_stretch {
    size_t first, end, own;
    int32_t lane;
};

typedef VECTOR(struct lane_stretch) lane_stretch_vector;

/* Whether more than 2.5 intervals lie between this busy sample and the one before. */
static inline bool run_report_has_gap_before(const struct run_report *report, size_t index)
{
    return (unsigned __int128)(report->busy[index].time - report->busy[index - 1].time) * 2 >
           (unsigned __int128)report->interval * 5;
}

/* Where the busy samples from `first` on reach another lane or a gap. */
static inline size_t run_report_piece_end(const struct name_table *names, const struct run_report *report,
                                          size_t first)
{
    bool by_cpu = report->by == RUN_BY_CPU;
    int32_t lane = sample_lane(names, &report->busy[first], by_cpu);
    size_t end = first + 1;

    while (end < report->busy_len && sample_lane(names, &report->busy[end], by_cpu) == lane &&
           !run_report_has_gap_before(report, end))
        end++;
    return end;
}

/* Finds the longest stretches of a report's busy samples, with no long gap, in which every first and every
 * last part has at most `tolerance` millionths of other lanes' samples. That is less than half. Adds those of
 * at least `min_samples`, in time order. Linear in the samples. */
void tolerant_runs_find(const struct name_table *names, const struct run_report *report, uint32_t tolerance,
                        size_t min_samples, lane_stretch_vector *stretches);
