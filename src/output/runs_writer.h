/* The forms in which runs are shown. */
#pragma once

#include "analysis/runs.h"
#include "input/kept_text.h"
#include "output/output_file.h"

struct runs_result {
    const struct profile *profile;
    const run_report_vector *reports;
    const char *const *paths; /* by input */
    bool has_gaps;            /* they were asked for */
};

void runs_write_table(struct output_file *file, const struct runs_result *result);
void runs_write_json(struct output_file *file, const struct runs_result *result);
void runs_write_timestamps(struct output_file *file, const struct runs_result *result);
void runs_write_svg(struct output_file *file, const struct runs_result *result);

/* Copies the samples of one input's runs, or prints them as perf would if the input has no text. */
struct error *runs_write_text(struct output_file *file, const struct profile *profile,
                              const struct run_report *report, const struct kept_text *text);

/* As in `app (4242) +2`, for a run of three threads. */
void runs_append_thread(struct buffer *out, const struct name_table *names, const struct run *run);

/* As in `3 runs take 1.20 s, 12.0% of 10.0 s`. */
void runs_append_summary(struct buffer *out, const struct run_report *report);
