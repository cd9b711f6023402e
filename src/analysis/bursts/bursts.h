/* Finds the stretches of time in which a function has far more of the samples than usual. docs/bursts.md has
 * the method. Its steps are the files of this folder: capture.c sorts the samples by thread, scan.c finds
 * stretches, chance.c and judge.c keep those that are bursts, and merge.c makes one of those that show the
 * same thing. */
#pragma once

#include "base/regex.h"
#include "profile/frame.h"
#include "profile/profile.h"

/* What the profile must have been read with, besides a timeline: thread names are no functions. */
#define BURST_FRAME_FIELDS FRAME_FIELD_ROOT
#define BURST_MIN_DURATION 50000000

/* Times are in nanoseconds. Zero is the default. */
struct burst_options {
    uint64_t min_duration;
    bool lists_edges;
};

/* The samples among which a function is judged. */
enum burst_scope {
    BURST_IN_THREAD,
    BURST_IN_POOL, /* the threads whose names differ only in digits */
    BURST_IN_INPUT,
    BURST_SCOPE_COUNT,
};

struct burst {
    uint64_t start, end; /* whole microseconds, as --time takes them: `end` is out */
    uint32_t function;   /* a name */
    uint32_t stack;      /* the node that most of its samples have */
    uint64_t samples;    /* those with the function */
    enum burst_scope scope;
    double share, usual_share; /* in percent of the scope's weight */
    uint32_t threads;          /* how many have one of its samples */
    struct labels labels;      /* of the one that has most */
    uint64_t period;           /* of the function's bursts, or 0 */
    bool is_edge;              /* it is the start or the end of a thread, a program or the capture */
};

typedef VECTOR(struct burst) burst_vector;

struct burst_report {
    size_t input;
    uint64_t samples, busy_samples, first_time, last_time;
    uint64_t interval;   /* 0 if there are too few samples to estimate it */
    burst_vector bursts; /* in time order */
    burst_vector edges;  /* those that are left out, as `lists_edges` is not set */
};

typedef VECTOR(struct burst_report) burst_report_vector;

void burst_reports_deinit(burst_report_vector *reports);

/* Adds a report for each sorted timeline of a selected profile. */
struct error *bursts_find(const struct profile *profile, const struct burst_options *options,
                          const regex_vector *idle, burst_report_vector *reports);
