/* The lines of a backtrace. A line comes without indentation. A `find_` function looks behind any prefix, and
 * returns where the tool's own text starts, or NULL. */
#pragma once

#include "formats/collector.h"

#define SYSTEMD_HEADER "Stack trace of thread "

struct backtrace_header {
    struct slice name; /* zero if the thread has none */
    int32_t tid;
};

/* gdb's `Thread 2 (Thread 0x7f3a (LWP 412) "worker"):`, eu-stack's `TID 412:`, or systemd-coredump's
 * `Stack trace of thread 412:`. */
bool backtrace_parse_header(struct slice line, struct backtrace_header *header);
const char *backtrace_find_header(struct slice line);

/* Takes `#N` off the line of a frame. */
bool backtrace_take_number(struct slice *line, uint64_t *number);
const char *backtrace_find_frame(struct slice line);

enum backtrace_ending {
    BACKTRACE_WHOLE,
    BACKTRACE_OPEN,    /* gdb has more to say of the frame */
    BACKTRACE_UNMARKED /* nothing shows where the name ends */
};

/* Reads what follows a frame's number. The function still has its parameters, and the name is left empty. */
enum backtrace_ending backtrace_parse_frame(struct slice text, struct frame_text *frame);

/* Takes the file or the library from a line below a frame's first, if the line has one. */
bool backtrace_parse_continuation(struct slice line, struct frame_text *frame);

/* Without gdb's prompt, the question of its pager, or a terminal's control sequences before them. */
struct slice backtrace_without_prompt(struct slice line);

/* Without a terminal's colours. The result may lie in `scratch`. */
struct slice backtrace_without_colours(struct slice text, struct buffer *scratch);
