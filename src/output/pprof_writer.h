/* The profile.proto of Go's pprof. */
#pragma once

#include "output/output_file.h"
#include "profile/profile.h"
#include "profile/weight_unit.h"

/* Fails if the weights pass its signed 64 bits. */
struct error *pprof_write(struct output_file *file, const struct profile *profile, struct weight_unit unit);
