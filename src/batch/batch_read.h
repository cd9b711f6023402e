/* Folds each unread file of a batch, and stores its stacks in the state folder. */
#pragma once

#include "batch/batch_job.h"

/* Gives each unread entry its status. A bad file is no error: that is for failures which end the job. */
struct error *batch_read_files(struct batch *batch);
