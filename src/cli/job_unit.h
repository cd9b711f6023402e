/* What the weights of a job that has been read stand for. */
#pragma once

#include "cli/job.h"
#include "profile/weight_unit.h"

/* The name lives as long as the job. */
struct weight_unit job_unit(const struct job *job);
