/* The profile.proto of Go's pprof, always compressed. Writing fails if the weights do not fit 63 bits. */
#pragma once

#include "output/writer.h"

extern const struct writer pprof_writer;
