/* The two sides of a verdict from the folder of a batch, or from two: each file is a repetition. */
#pragma once

#include "cli/repetition_job.h"

/* The conditions of --where, and then those of one side. Release it with vector_deinit(). */
condition_vector folder_side_conditions(const struct job_settings *settings, const condition_vector *own);

/* Like repetition_job_read(). The job's first input is the folder before, and its last the one after.
 * `conditions` has those of each side. */
enum exit_status folder_sides_read(struct repetition_job *job, const condition_vector *conditions);
