/* Finds the stretches in which one CPU, or one thread, is busy and all others are idle. docs/runs.md has the
 * definition. */
#pragma once

#include "base/regex.h"
#include "profile/profile.h"

enum run_lane {
    RUN_BY_CPU,
    RUN_BY_THREAD,
};

/* Times are in nanoseconds. Zero is the default. */
struct run_options {
    enum run_lane by;
    uint64_t interval, min_duration;
    unsigned min_samples;
    uint32_t tolerance; /* the millionths of a run's samples that may be other lanes'; less than half */
    bool has_tolerance; /* it was chosen, so no broken run is looked for */
    bool lists_gaps;
};

#define RUN_MIN_SAMPLES 4

struct run {
    size_t first, len; /* among the busy samples */
    uint64_t start, end, duration;
    uint32_t threads;
    /* The most frequent values among its samples. In a tie, the one that reached that count first. */
    int32_t cpu; /* or CPU_UNKNOWN */
    struct labels labels;
    uint32_t stack, leaf; /* a node and a name */
};

struct gap {
    uint64_t start, end;
};

/* The longest stretch that would be one run, but for a few samples of other lanes. */
struct broken_run {
    uint64_t start, duration;
    size_t pieces;        /* 0 if there is no such stretch */
    struct labels labels; /* of the thread that has most of those samples */
    unsigned percent;     /* a tolerance that joins the pieces */
};

struct run_report {
    size_t input;
    bool is_one_thread;                      /* so it needs no thread ids */
    uint64_t samples, first_time, last_time; /* idle ones included */
    uint64_t interval;                       /* 0 if there are too few samples to estimate it */
    bool has_cpus;
    enum run_lane by;
    VECTOR(int32_t) lanes;           /* the CPUs that have samples, else the threads; sorted */
    const struct timed_sample *busy; /* in time order; borrowed from the timeline */
    size_t busy_len;
    VECTOR(struct run) runs; /* in time order */
    VECTOR(struct gap) gaps;
    struct broken_run broken;
};

typedef VECTOR(struct run_report) run_report_vector;

void run_reports_deinit(run_report_vector *reports);

/* Adds a report for each sorted timeline of a selected profile, and leaves only busy samples in those. */
struct error *runs_find(struct profile *profile, const struct run_options *options, const regex_vector *idle,
                        run_report_vector *reports);

/* Makes the tree count the samples of the runs, and no others. */
void runs_retally(struct profile *profile, const run_report_vector *reports);

/* From the first sample to the last, and one interval more. */
static inline uint64_t run_report_span(const struct run_report *report)
{
    return report->last_time - report->first_time + report->interval;
}

uint64_t run_report_time_in_runs(const struct run_report *report);

/* The indexes of the runs, longest first. The caller frees them. */
size_t *run_report_by_duration(const struct run_report *report);
