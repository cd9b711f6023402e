/* What the user is told after reading. It comes in the order of the arguments, whichever input ended first.
 */
#pragma once

#include "cli/job.h"

/* Warnings, losses and refusals, and the status that they add up to. */
enum exit_status job_tell_about_inputs(const struct job *job);

/* Which events were left out, and why a result is empty. */
void job_tell_about_result(const struct job *job);
