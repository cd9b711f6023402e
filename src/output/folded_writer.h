#pragma once

#include "output/output_file.h"
#include "profile/profile.h"

/* A line per stack, in byte order. */
void folded_write(struct output_file *file, const struct profile *profile, unsigned threads);

/* For a batch's runs. A weight that has not been rounded keeps its fraction. */
void folded_write_with_prefix(struct output_file *file, const struct profile *profile, struct slice prefix);

/* With two weights to a line, before and after. */
void folded_write_comparison(struct output_file *file, const struct profile *comparison, unsigned threads);
/* A line per stretch of equal stacks in the sorted timelines. */
void folded_write_in_time_order(struct output_file *file, const struct profile *profile);

/* The frames of one stack, with no weight. */
void folded_append_stack(struct buffer *out, const struct profile *profile, uint32_t node);
