/* Takes thread dumps out of a log that has changed their lines. A stretch of the log is sorted by writer,
 * such as a container or a process, and each writer's lines are given back as it wrote them. */
#pragma once

#include "formats/jstack/log_prefix.h"
#include "formats/jstack/log_record.h"
#include "formats/line_cursor.h"

struct log_writer {
    struct buffer text;     /* whole lines */
    VECTOR(uint64_t) lines; /* the number of each in the chunk */
    bool is_cut;            /* the input ends within its last line */

    struct log_prefix prefix;
    uint64_t last_used; /* the line of its last header, state or frame */
    bool awaits_body;   /* the line at `last_used` was a header */
    bool is_steady;     /* two of those lines in a row had the same prefix, so it holds no counter */
};

/* Zero is empty. */
struct jstack_log {
    VECTOR(struct log_writer) writers; /* the first `writer_count` are in use */
    size_t writer_count;
    struct log_decoder decoder;
    struct buffer exception; /* the last line that started one and had no known writer */
    uint64_t last_used;      /* by any writer */
    bool is_starved;
    bool has_kept_line; /* whether the line being read went to a writer */
};

void jstack_log_deinit(struct jstack_log *log);

/* A quick test of whether the line could be part of a dump. Most lines of a log fail it. */
bool jstack_log_may_start(struct slice line);

/* Reads a stretch of the log into `writers`. The cursor must not be at a header without a prefix. If its line
 * is no part of a dump, only that line is skipped, and there are no writers. False if the chunk ends before
 * the stretch. */
bool jstack_log_read(struct jstack_log *log, struct line_cursor *cursor);

/* Finds a thread's header anywhere in the line, and returns its start or NULL. */
const char *jstack_log_find_header(struct slice line);

/* The same for a frame or a state line. */
const char *jstack_log_find_body(struct slice line);
