/* The frame of a function in a script, whose file is its module as well as its source. */
#pragma once

#include "formats/collector.h"

/* `file` is a path or a URL, and is overwritten. A `file:///` URL becomes its path, so that the source can be
 * opened. `line` is 0 if it is not known. */
uint32_t script_frame(struct collector *collector, struct slice name, struct buffer *file, uint64_t line);
