/* What the readers of dumps have in common: text in which each stack has a header, with anything else between
 * the stacks, and which a log may have changed. A format gives the syntax, and reads one stack at a time. */
#pragma once

#include "formats/log/log_stretch.h"

struct dump_reader;

struct dump_syntax {
    struct log_dialect log;
    /* A quick test, of a line as the log has it or of many, for whether a dump could be in it. */
    bool (*may_hold_dump)(struct slice text);
    /* If `line` starts a stack, reads the stack. `line` is the one just taken, without its indentation, and
     * `start` is a sample that starts with it. */
    enum verdict (*read)(struct dump_reader *reader, struct slice line, struct sample start);
    /* Skips a line outside any stack, with a warning if it looks like part of one. */
    void (*pass)(struct dump_reader *reader, struct slice line);
    /* Optional. Whether a line of a body shows the format with no header above it. */
    bool (*proves_format)(struct slice body);
};

struct dump_reader {
    const struct dump_syntax *syntax;
    struct collector *collector;
    struct line_cursor cursor;
    const uint64_t
        *log_lines; /* for lines that were taken out of a log: the number of each there; else NULL */
    struct log_stretch log;
    struct buffer name;         /* for the format to put one together in */
    struct buffer line, joined; /* likewise */
};

/* The context of such a format. */
struct dump_context {
    bool keeps_line_ends; /* in the messages of a JSON log */
};

void dump_reader_init(struct dump_reader *reader, const struct dump_syntax *syntax,
                      struct collector *collector);
void dump_reader_deinit(struct dump_reader *reader);

/* The parts of a struct format whose parser is a dump_reader. */
void *dump_reader_create(const struct dump_syntax *syntax, struct collector *collector);
void dump_reader_destroy(void *reader);
enum likelihood dump_reader_recognise(const struct dump_syntax *syntax, struct slice head);
struct error *dump_reader_survey(void *context, struct slice head, const struct read_options *options);
size_t dump_reader_find_boundary(const struct dump_syntax *syntax, struct slice lines);
size_t dump_reader_parse(void *self, const struct chunk *chunk);

static inline struct slice dump_reader_take(struct dump_reader *reader)
{
    return slice_trim_start(line_cursor_take(&reader->cursor));
}

/* These two are about the line last taken. */
void dump_reader_warn(struct dump_reader *reader, const char *problem, struct slice line);
void dump_reader_lose_half_line(struct dump_reader *reader);

/* Whether the stack that began at `start` has another line to take. Refuses the input if it passes a limit.
 */
bool dump_reader_goes_on(struct dump_reader *reader, const struct sample *start, size_t depth);
