/* Stores the stacks of one file of the archive. Those that outgrow memory go to spills first, which are
 * merged at the file's end, so that each stack is stored, and rounded, once. */
#pragma once

#include "batch/batch_job.h"

/* Zero is empty. One thread at a time may call. */
struct file_result {
    string_vector spills; /* their paths */
};

/* Also removes the spills. */
void file_result_deinit(struct file_result *result);

/* For a finished profile that has a part of the file's stacks. */
struct error *file_result_spill(struct file_result *result, struct batch *batch,
                                const struct profile *profile, const struct format *format);

/* For the finished profile that has the rest, and what is known of the events. Gives the entry its parts, and
 * appends the text of its units. */
struct error *file_result_store(struct file_result *result, struct batch *batch, struct profile *profile,
                                const struct format *format, struct entry *entry, struct buffer *units);
