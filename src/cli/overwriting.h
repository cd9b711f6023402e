/* Keeps a slip such as `foldstack perf.data -o perf.data` from destroying an input. */
#pragma once

#include "cli/job_settings.h"

/* An error if `path`, or standard output if that is NULL, is a file that the job reads, under any name.
 * A result that `is_mergeable` may replace an input that is one too. */
struct error *overwriting_check(const struct job_settings *settings, const char *path, bool is_mergeable);

/* Whether the input is the file that the job's output replaces. */
bool overwriting_replaces(const struct job_settings *settings, size_t input);

/* Whether two outputs are one file, which need not exist yet. */
bool overwriting_is_same_output(const char *a, const char *b);
