/* The forms in which runs are shown. */
#pragma once

#include "analysis/runs.h"
#include "input/kept_text.h"
#include "output/writer.h"

struct runs_result {
    struct profile *profile;
    const run_report_vector *reports;
    const char *const *paths;             /* by input */
    const struct kept_text *const *texts; /* by input; empty unless the writer needs text */
    bool has_gaps;                        /* --gaps was given */
};

extern const struct writer runs_table_writer, runs_perf_writer, runs_folded_writer, runs_timestamps_writer,
    runs_json_writer, runs_csv_writer;

/* As in `app (4242) +2`, for a run of three threads. */
void runs_append_thread(struct buffer *out, const struct name_table *names, const struct run *run);

/* As in `3 runs take 1.20 s, 12.0% of 10.0 s`. */
void runs_append_summary(struct buffer *out, const struct run_report *report);
