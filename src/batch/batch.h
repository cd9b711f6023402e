/* Folds an archive by groups.
 *
 * Each new or changed file is folded by itself, and its stacks are stored in the state folder as a spill: a
 * sorted file of folded text. The spills of each group are then merged as streams, in several rounds if
 * memory or descriptors do not allow opening them all at once. So no step holds more than one file's stacks
 * per thread, and files can be grouped in another way without being read again. */
#pragma once

#include "batch/batch_job.h"

/* Afterwards `batch->list` has an entry for each line of the ledger. Call batch_deinit() even after an error.
 */
struct error *batch_run(struct batch *batch, const struct batch_options *options);
void batch_deinit(struct batch *batch);
