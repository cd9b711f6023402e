/* What all fuzz targets share. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Paths in the input must not lead to this machine's files, or a finding would not repeat elsewhere. */
#define FUZZ_ROOT "corpora/perf-data/root"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
