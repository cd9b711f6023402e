/* The records of DTrace and bcc: keys and frames, each on a line, down to a line with the count. */
#pragma once

#include "formats/stacks/stacks_record.h"

/* For line_cursor_parse(), with a struct stacks_record. */
bool stacks_counted_read(void *record);
size_t stacks_counted_find_boundary(const struct stacks_layout *layout, struct slice lines);
