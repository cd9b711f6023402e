/* The record that is being read: its stacks, its other keys and its count, whichever tracer wrote it. */
#pragma once

#include "formats/line_cursor.h"
#include "formats/stacks/stacks_line.h"

struct stacks_record {
    struct collector *collector;
    const struct stacks_layout *layout;
    struct line_cursor cursor;
    const uint64_t
        *log_lines; /* for lines that were taken out of a log: the number of each there; else NULL */

    struct sample sample;
    VECTOR(struct stacks_frame) frames; /* as they are printed: stack after stack, each with its leaf first */
    size_t stack_count;                 /* of those that have frames and have ended */
    size_t first_len, ended_len;        /* the frames of the first of them, and of all */
    struct buffer keys;                 /* the others, joined by commas */
    bool has_keys;
    struct buffer scratch;
};

void stacks_record_deinit(struct stacks_record *record);

/* Starts a record at the cursor's next line. */
void stacks_record_start(struct stacks_record *record);

/* Takes lines for as long as they are frames that stacks_record_add_frame() has seen before. */
void stacks_record_take_known_frames(struct stacks_record *record);
/* `whole` is the line with its indentation, and lies in the chunk. */
void stacks_record_add_frame(struct stacks_record *record, struct slice whole);
void stacks_record_end_stack(struct stacks_record *record);
void stacks_record_add_key(struct stacks_record *record, struct slice key);

/* Whether there is another line to take. Refuses the input if the record passes a limit. */
bool stacks_record_goes_on(struct stacks_record *record);

/* `digits` are of the line last taken. If that has no line end, `is_whole` says that they are known to be
 * all. */
void stacks_record_count(struct stacks_record *record, struct slice event, struct slice digits,
                         bool is_whole);

/* About the line last taken. */
void stacks_record_warn(struct stacks_record *record, const char *problem, struct slice line);
void stacks_record_lose(struct stacks_record *record);
/* For a line that has a count and no stack. */
void stacks_record_pass_row(struct stacks_record *record);
