/* Merges the files' stored stacks into one output per group and event, and writes the ledger. All outputs are
 * written in the scratch folder before the first is moved into place, so a full disk leaves the last job's
 * outputs as they were. */
#pragma once

#include "batch/batch_job.h"

/* `digest` goes into the manifest last, and marks the job as finished. */
struct error *batch_write_groups(struct batch *batch, const char *digest);
