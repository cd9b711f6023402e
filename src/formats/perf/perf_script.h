/* The text that `perf script` prints, from perf 3.2 on, with any choice of fields. */
#pragma once

#include "formats/format.h"

extern const struct format perf_script_format;
