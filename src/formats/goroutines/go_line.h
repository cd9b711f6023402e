/* The lines of a goroutine dump, as runtime/traceback.go and runtime/pprof print them. A line comes without
 * indentation. A `find_` function looks behind any prefix, and returns where the dump's own text starts, or
 * NULL. */
#pragma once

#include "formats/java_state.h"

struct go_header {
    struct slice state; /* of one goroutine, as in `chan receive` */
    struct slice count; /* in its place, of a group of debug=1: its digits */
};

/* `goroutine 7 [select, 2 minutes]:` or `3 @ 0x47d96e 0x483e81`. */
bool go_parse_header(struct slice line, struct go_header *header);
const char *go_find_header(struct slice line);

/* Takes the argument list off `main.f(0x1, {0x2, 0x3})`. */
bool go_cut_arguments(struct slice *call);
/* A call, or a frame of debug=1. */
const char *go_find_frame(struct slice line);

/* FILE:LINE of the line below a call; empty if it is no such line. */
struct slice go_parse_location(struct slice line);

/* A frame of debug=1: `# ADDRESS NAME+OFFSET FILE:LINE`, or the address alone, which leaves both empty. */
bool go_parse_group_frame(struct slice line, struct slice *name, struct slice *source);

/* `...25 frames elided...` */
bool go_is_elision(struct slice line);

/* The name by which --states knows such a state. */
enum java_state go_state_class(struct slice state);
