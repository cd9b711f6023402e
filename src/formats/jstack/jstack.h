/* Java thread dumps, any number of them, alone or in the middle of a log. */
#pragma once

#include "formats/format.h"

extern const struct format jstack_format;
