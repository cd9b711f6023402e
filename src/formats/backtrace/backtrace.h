/* The backtraces of native threads that gdb, pstack and eu-stack print. */
#pragma once

#include "formats/format.h"

extern const struct format backtrace_format;
