/* Copies the entries and stored stacks of finished shards, so that the merged folder is like that of an
 * ordinary job. */
#pragma once

#include "batch/batch_job.h"

/* Fails unless the folders are all the shards of one job, each given once. */
struct error *batch_take_shards(struct batch *batch);

/* Damage to a shard's stored stacks shows only when the copy is merged, and removing the copy does not mend
 * it. If that is the cause of `error`, returns an error that says what does; otherwise `error` itself. */
struct error *batch_blame_shard(const struct batch *batch, struct error *error);
