/* Warns of repetitions that were read well, and yet make a verdict doubtful. */
#pragma once

#include "analysis/verdict/verdict.h"
#include "cli/repetition_job.h"

/* An error if there is a warning under --strict. */
struct error *repetition_doubts_tell(const struct repetition_job *job, const struct verdict *verdict);
