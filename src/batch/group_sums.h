/* Adds up the stored stacks of each group and event, into outputs in the scratch folder.
 *
 * The groups are dealt to a few threads. Each reads the packs of its groups' files into one tree, which it
 * writes to a spill whenever that outgrows its memory. */
#pragma once

#include "batch/batch_job.h"

/* Strings belong to the batch's list. */
struct group_output {
    const char *name, *scratch_path;
};

typedef VECTOR(struct group_output) group_output_vector;

struct error *group_sums_write(struct batch *batch, group_output_vector *outputs);
