/* What the user is told after reading. It comes in the order of the arguments, whichever input ended first.
 */
#pragma once

#include "analysis/sites.h"
#include "cli/job.h"

/* Warnings, losses and refusals, and the status that they add up to. */
enum exit_status job_tell_about_inputs(const struct job *job);

/* Which binaries gave no source lines, and what to do about each. */
void job_tell_about_modules(const problem_vector *problems, const struct debug_paths *paths);

/* Which events were left out, and why a result is empty. */
void job_tell_about_result(const struct job *job);
