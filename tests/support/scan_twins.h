/* Holds the vector code against its portable twins. Needs no library, so that it can be cross-compiled. */
#pragma once

#include "base/scan.h"

/* Each returns the name of a function that gives another answer for some random text, or NULL. */
const char *scan_twins_compare(const struct scanner *vector);
const char *scan_twins_compare_lanes(void);
