/* perf's own recordings, read without perf. They fold to what their `perf script --no-inline` text does. */
#pragma once

#include "formats/format.h"

extern const struct format perf_data_format;
