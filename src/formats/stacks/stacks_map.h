/* The entries of bpftrace's maps: `@name[KEY, KEY]: VALUE`, where a stack is a key with a line for each
 * frame. */
#pragma once

#include "formats/stacks/stacks_record.h"

/* For line_cursor_parse(), with a struct stacks_record. */
bool stacks_map_read(void *record);
size_t stacks_map_find_boundary(struct slice lines);
