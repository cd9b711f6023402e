/* --keep and --forget: decides which results outlive their files.
 *
 * A stored result is replaced by that of its successor: the file of the job's list that is the same file,
 * under any spelling of its path. One with no successor has left the archive. */
#pragma once

#include "batch/batch_job.h"

/* Call it once the list has all files of the archive, or all of the shards' entries. Applies
 * --forget, and fails if there are kept results that the job's options do not fit. */
struct error *keeping_start(struct batch *batch, bool has_absent_archive);

/* Once the files are read: adds the kept results to the list, and to the spares those that must stay but do
 * not count. */
void keeping_finish(struct batch *batch);
