#pragma once

#include "output/output_file.h"
#include "profile/profile.h"

/* Writes a line per stack, in byte order, and returns how many. */
uint64_t folded_write(struct output_file *file, const struct profile *profile);
