/* Copies the entries and stored stacks of finished shards, so that the merged folder is like that of an
 * ordinary job. */
#pragma once

#include "batch/batch_job.h"

/* Fails unless the folders are all the shards of one job, each given once. */
struct error *batch_take_shards(struct batch *batch);
