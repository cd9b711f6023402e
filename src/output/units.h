/* Times as people read them. */
#pragma once

#include "base/buffer.h"

/* Three or four digits and a unit, as in `12.5 ms`. */
void units_append_duration(struct buffer *out, uint64_t nanoseconds);

/* Seconds with so many decimals, from 1 to 9, after `separator`. */
void units_append_seconds(struct buffer *out, uint64_t nanoseconds, int decimals, char separator);
