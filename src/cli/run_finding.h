/* What `runs` and `collapse --runs` share. */
#pragma once

#include "analysis/runs.h"
#include "cli/job.h"
#include "cli/output_choice.h"
#include "output/output_file.h"

/* For a struct run_options. */
extern const struct cli_option run_lane_option[], run_option_table[];
extern const char *const run_lane_names[];

/* Checks that the options allow finding runs, and chooses the writer as output_choose_writer() does. */
struct error *run_finding_prepare(const struct job_settings *settings, const char *path, unsigned format,
                                  const char *fallback, const struct writer **writer);

struct needs run_finding_needs(const struct job_settings *settings, const struct writer *writer);

/* Finds the runs of a job that has been read, and writes them. The profile is of no use afterwards. */
struct error *run_finding_write(struct job *job, const struct run_options *options,
                                const struct writer *writer, struct output_file *file);
