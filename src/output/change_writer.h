/* The table of a comparison. */
#pragma once

#include "analysis/comparison.h"
#include "output/output_file.h"
#include "profile/weight_unit.h"

/* Shows the `limit` functions that grew most, and as many that shrank most. */
void changes_write_table(struct output_file *file, const struct profile *comparison, struct weight_unit unit,
                         size_t limit);
