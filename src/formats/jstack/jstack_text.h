/* Reads the threads of a dump from its lines, as the JVM wrote them. */
#pragma once

#include "base/scan.h"
#include "base/threshold.h"
#include "formats/jstack/jstack_line.h"
#include "formats/jstack/jstack_thread.h"
#include "formats/line_cursor.h"

/* How many bytes of frames are split into lines at a time. */
#define JSTACK_RUN_LEN_MAX THRESHOLD(4 * KIB, 256)

struct jstack_text {
    struct line_cursor cursor;
    struct jstack_thread thread;
    bool is_json;      /* the lines lie around a JSON dump */
    bool lacks_states; /* the input's head has threads, and none with a state */
    /* For lines that were taken out of a log: the number of each there. Else NULL. */
    const uint64_t *log_lines;
    const struct scanner *scanner;
    uint32_t line_ends[JSTACK_RUN_LEN_MAX + SCAN_SPARE_ENDS];
};

/* If `line` starts a thread, reads the thread; if it starts a deadlock's summary, skips that. `line` is the
 * one just taken, without its indentation, and `before` is the cursor as it was before. */
enum verdict jstack_text_read(struct jstack_text *text, struct slice line, const struct line_cursor *before);

/* Skips a line outside any thread, with a warning if it looks like part of one. */
void jstack_text_pass(struct jstack_text *text, struct slice line);
