/* Folds an archive by groups.
 *
 * Each new or changed file is folded by itself, and its stacks are stored in a pack in the state folder. The
 * outputs are then summed from the packs. So no step holds more than one file's stacks per thread and a pack,
 * and files can be grouped in another way, or queried, without being read again. */
#pragma once

#include "batch/batch_job.h"

/* Afterwards `batch->list` has an entry for each line of the ledger. Call batch_deinit() even after an error.
 */
struct error *batch_run(struct batch *batch, const struct batch_options *options);
void batch_deinit(struct batch *batch);
