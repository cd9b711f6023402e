/* A position in a chunk of perf text. It also recognises the headers that only the lines around them can
 * prove. */
#pragma once

#include "formats/line_cursor.h"
#include "formats/perf/perf_line.h"

struct perf_cursor {
    const struct chunk *chunk;
    const struct perf_layout *layout;
    const char *at;
    uint64_t lines_passed;
    bool is_starved; /* it needed a line beyond the end of an open chunk */
    bool has_line;
    struct perf_line line;  /* the one at `at`, if `has_line` */
    uint64_t lines_in_comm; /* further lines of a header whose comm holds line ends */
    struct perf_header_memo headers;
};

static inline struct slice perf_cursor_rest(const struct perf_cursor *cursor)
{
    return slice_between(cursor->at, slice_end(cursor->chunk->text));
}

void perf_cursor_load(struct perf_cursor *cursor);

static inline const struct perf_line *perf_cursor_peek(struct perf_cursor *cursor)
{
    if (!cursor->has_line)
        perf_cursor_load(cursor);
    return &cursor->line;
}

/* Passes the line that was peeked at. */
static inline void perf_cursor_advance(struct perf_cursor *cursor)
{
    cursor->at = cursor->line.next;
    cursor->lines_passed += cursor->lines_in_comm + (cursor->at[-1] == '\n');
    cursor->lines_in_comm = 0;
    cursor->has_line = false;
}

/* Whether the line that was peeked at is the input's last, and had no line end. */
static inline bool perf_cursor_is_unterminated(const struct perf_cursor *cursor)
{
    return cursor->chunk->end == CHUNK_UNTERMINATED && cursor->line.next == slice_end(cursor->chunk->text) &&
           cursor->line.kind != PERF_LINE_END;
}

/* Whether a header starts at a line that is not one by itself: one without a time, or one whose comm
 * holds a line end. If so, it becomes the line that was peeked at. `in_chain` asks for more evidence. */
bool perf_cursor_promote_to_header(struct perf_cursor *cursor, bool in_chain);
