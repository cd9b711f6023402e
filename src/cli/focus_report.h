/* report --focus and report --source. */
#pragma once

#include "analysis/focus.h"
#include "cli/job.h"
#include "output/writer.h"

struct focus_request {
    regex_vector calls, sources; /* the patterns of the two options */
    string_vector source_folders;
    struct focus_options options; /* set by focus_report_prepare(), but for the limits */
};

/* For a struct focus_request. */
extern const struct cli_option focus_option_table[];

void focus_request_deinit(struct focus_request *request);

/* The option that was given, or NULL if the report is a plain one. */
const char *focus_request_option(const struct focus_request *request);

/* Replaces the writer of a ranking by the one of that name for this result. */
struct error *focus_report_prepare(struct focus_request *request, struct job_settings *settings,
                                   const struct writer **writer);

/* Only a final result gets notes. */
struct error *focus_report_write(const struct focus_request *request, const struct job_settings *settings,
                                 const struct profile *profile, const struct writer *writer,
                                 struct output_file *output, bool is_final);
