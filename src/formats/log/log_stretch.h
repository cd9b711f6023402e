/* Takes dumps of stacks out of a log that has changed their lines. A stretch of the log is sorted by writer,
 * such as a container or a process, and each writer's lines are given back as it wrote them. */
#pragma once

#include "formats/line_cursor.h"
#include "formats/log/log_prefix.h"
#include "formats/log/log_record.h"

#define LOG_PREFIX_LEN_MAX 1024
/* A writer that has been silent for so many lines has finished its dump. */
#define LOG_GAP_LINES 1000

/* The lines of a kind of dump that can be told wherever they start. A `find_` function returns that start, or
 * NULL. */
struct log_dialect {
    const char *(*find_header)(struct slice line); /* a line that starts a thread */
    const char *(*find_body)(struct slice line);   /* such as a frame */
    bool (*is_boundary)(struct slice line);        /* whether a chunk may start with the line */
    const char *closing_line;                      /* ends any thread; with its line end */

    /* Optional. A header that shows by the lines `ahead`. Sets `is_starved` if the chunk has too few. */
    const char *(*find_other_header)(struct slice line, struct line_cursor ahead, bool *is_starved);
    /* Optional. Whether frames follow the line that are not a thread's. */
    bool (*starts_exception)(struct slice line);
};

struct log_writer {
    struct buffer text;     /* whole lines */
    VECTOR(uint64_t) lines; /* the number of each in the chunk */
    bool is_cut;            /* the input ends within its last line */

    struct log_prefix prefix;
    uint64_t last_used; /* the line of its last header, state or frame */
    bool awaits_body;   /* the line at `last_used` was a header */
    bool is_steady;     /* two of those lines in a row had the same prefix, so it holds no counter */
};

/* Zero, with a dialect, is empty. */
struct log_stretch {
    const struct log_dialect *dialect;
    VECTOR(struct log_writer) writers; /* the first `writer_count` are in use */
    size_t writer_count;
    struct log_decoder decoder;
    struct buffer exception; /* the last line that started one and had no known writer */
    uint64_t last_used;      /* by any writer */
    bool is_starved;
    bool has_kept_line; /* whether the line being read went to a writer */
};

void log_stretch_deinit(struct log_stretch *log);

/* Reads a stretch of the log into `writers`. If the cursor's line is no part of a dump, only that line is
 * skipped, and there are no writers. False if the chunk ends before the stretch. */
bool log_stretch_read(struct log_stretch *log, struct line_cursor *cursor);

/* A writer's lines as a chunk of their own. */
static inline struct chunk log_writer_chunk(const struct log_writer *writer, uint64_t offset)
{
    return (struct chunk){ buffer_slice(&writer->text), writer->is_cut ? CHUNK_UNTERMINATED : CHUNK_CLOSED,
                           offset };
}
