/* Folded text: a line for each stack, with its weight. A comparison has two weights, before and after. */
#pragma once

#include "output/writer.h"

extern const struct writer folded_writer, comparison_folded_writer;

/* Writes the stacks in byte order. */
void folded_write(struct output_file *file, const struct profile *profile, unsigned threads);

/* Appends the frames of one stack, with no weight. */
void folded_append_stack(struct buffer *out, const struct profile *profile, uint32_t node);
