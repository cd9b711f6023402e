/* Go's dumps of goroutines: the profile with debug=1 or debug=2, a panic, or SIGQUIT. */
#pragma once

#include "formats/format.h"

extern const struct format goroutines_format;
