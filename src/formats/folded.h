/* Folded text as an input, so that results can be merged and filtered. */
#pragma once

#include "formats/format.h"

extern const struct format folded_format;
