/* What the commands that write an explorer share. */
#pragma once

#include "cli/job_settings.h"
#include "cli/judging.h"
#include "output/explorer/explorer_options.h"

/* For a struct explorer_options. */
extern const struct cli_option explorer_option_table[];

void explorer_options_deinit(struct explorer_options *options);

/* Checks the options against the chosen writer, and completes them from the job, which must outlive them. */
struct error *exploring_prepare(struct explorer_options *options, struct job_settings *job,
                                const struct writer *writer);

/* The same for a verdict, which takes none of the options. */
void exploring_prepare_verdict(struct explorer_options *options, struct job_settings *job,
                               const struct judging_settings *judging, bool normalizes);

/* The writer's needs, less what a batch's folder has not kept. */
struct needs exploring_needs(const struct job_settings *job, const struct writer *writer);
