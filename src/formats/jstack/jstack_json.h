/* The JSON of `jcmd PID Thread.dump_to_file`. Each thread's object is decoded by itself, so a dump of a
 * million virtual threads is read in parallel and in little memory, and a cut one keeps its whole threads. */
#pragma once

#include "formats/jstack/jstack_thread.h"
#include "formats/line_cursor.h"

bool jstack_json_recognise(struct slice head);

size_t jstack_json_find_boundary(struct slice lines);

/* Reads the threads that start on the cursor's line, and passes the lines that they span. False, with
 * nothing counted, if the chunk ends within them. `limit` remembers the next boundary, and
 * starts as the chunk's first byte. */
bool jstack_json_read(struct jstack_thread *thread, struct line_cursor *cursor, const char **limit);
