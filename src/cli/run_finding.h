/* What `runs` and `collapse --runs` share. */
#pragma once

#include "analysis/runs.h"
#include "cli/job.h"
#include "cli/output_choice.h"
#include "output/output_file.h"

enum runs_format {
    RUNS_BY_SUFFIX,
    RUNS_TABLE,
    RUNS_PERF,
    RUNS_FOLDED,
    RUNS_TIMESTAMPS,
    RUNS_SVG,
    RUNS_JSON,
};

extern const char *const runs_format_names[];

/* For a struct run_options. */
extern const struct cli_option run_option_table[];

/* Settles the format for `path`. */
struct error *run_finding_prepare(const struct job_settings *settings, const char *path,
                                  enum runs_format fallback, unsigned *format);

struct needs run_finding_needs(const struct job_settings *settings, enum runs_format format);

/* Finds the runs of a job that has been read, and writes them. The profile is of no use afterwards. */
struct error *run_finding_write(struct job *job, const struct run_options *options, enum runs_format format,
                                struct output_file *file);
