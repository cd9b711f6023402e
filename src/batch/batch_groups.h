/* Ends a job: writes one output per group and event, the catalogue and the ledger. All outputs are written in
 * the scratch folder before the first is moved into place, so a full disk leaves the last job's outputs as
 * they were. */
#pragma once

#include "batch/batch_job.h"

/* Writes nothing if the folder already is what the job would make it. */
struct error *batch_write_groups(struct batch *batch);
