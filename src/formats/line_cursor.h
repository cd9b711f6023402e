/* Steps through the lines of a chunk, for the formats that need no more than that. */
#pragma once

#include "formats/format.h"

#define HALF_LINE_MESSAGE "text ends in half a line, so its last sample is dropped"
#define NOT_UNDERSTOOD "line not understood"

enum verdict {
    VERDICT_NO,
    VERDICT_YES,
    VERDICT_NEEDS_MORE, /* the chunk ends too early to tell; nothing is counted */
};

struct line_cursor {
    const struct chunk *chunk;
    struct slice rest;
    uint64_t lines_passed; /* which is also the number of the line last taken */
};

/* Takes a line off `text`, without trailing space or the byte order mark that cat may have left. */
static inline struct slice take_line(struct slice *text)
{
    struct slice line = slice_trim_end(slice_take_until(text, '\n'));

    slice_cut_prefix(&line, "\xef\xbb\xbf");
    return line;
}

static inline struct line_cursor line_cursor_start(const struct chunk *chunk)
{
    return (struct line_cursor){ chunk, chunk->text };
}

static inline struct slice line_cursor_take(struct line_cursor *cursor)
{
    cursor->lines_passed++;
    return take_line(&cursor->rest);
}

/* Whether the line last taken is the input's last, and had no line end. */
static inline bool line_cursor_is_unterminated(const struct line_cursor *cursor)
{
    return !cursor->rest.len && cursor->chunk->end == CHUNK_UNTERMINATED;
}

/* Whether more lines follow that the chunk does not hold. */
static inline bool line_cursor_is_starved(const struct line_cursor *cursor)
{
    return !cursor->rest.len && cursor->chunk->end == CHUNK_OPEN;
}

static inline size_t line_cursor_len_passed(const struct line_cursor *cursor)
{
    return cursor->chunk->text.len - cursor->rest.len;
}

/* A sample that starts at the next line. */
static inline struct sample line_cursor_sample(const struct line_cursor *cursor)
{
    return sample_at(cursor->chunk->offset + line_cursor_len_passed(cursor), cursor->lines_passed + 1);
}

/* The loop of a format's parse(). `read_record` takes at least one line, or returns false if it would need
 * one that the chunk does not hold, in which case it must have counted nothing. */
static inline size_t line_cursor_parse(struct line_cursor *cursor, struct outcome *outcome,
                                       bool (*read_record)(void *parser), void *parser)
{
    size_t done = 0;

    while (cursor->rest.len && !outcome->refusal) {
        uint64_t warnings_before = outcome->warning_count;

        if (!read_record(parser)) {
            outcome->warning_count = warnings_before;
            break;
        }
        done = line_cursor_len_passed(cursor);
        outcome->lines = cursor->lines_passed;
    }
    return done;
}

/* Whether the line looks like a shell's prompt, perhaps with a command, or like the fence of a paste. */
static inline bool line_is_prompt(struct slice line)
{
    return is_one_of(slice_last(line), "$#%>") || slice_find(line, "$ ") || slice_starts_with(line, "```") ||
           (line.len > 1 && is_one_of(line.data[0], "$#%>") && line.data[1] == ' ');
}
