/* Folded text as an input, so that results can be merged and filtered. */
#pragma once

#include "formats/format.h"

extern const struct format folded_format;
/* The same with two weights to a line, before and after. */
extern const struct format comparison_format;
