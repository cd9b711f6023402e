/* Text in columns. Cells are made safe for a terminal. */
#pragma once

#include "output/output_file.h"

#include "base/vector.h"

struct column {
    const char *heading;
    bool is_number; /* right-aligned, and never shortened */
    bool is_minor;  /* the first to go from a narrow screen that is redrawn */
};

struct table {
    const struct column *columns;
    size_t column_count;
    struct buffer text;
    VECTOR(size_t) cell_ends;
    bool is_whole; /* its writer has seen to it that it fits the screen */
};

void table_init(struct table *table, const struct column *columns, size_t column_count);
void table_deinit(struct table *table);

/* Cells fill the rows from left to right. */
void table_add(struct table *table, struct slice cell);
/* Adds the buffer's text and empties it. */
void table_take(struct table *table, struct buffer *cell);
/* As in `12.50%`. */
void table_add_percent(struct table *table, double percent);
void table_add_count(struct table *table, uint64_t count);

/* On a terminal, long cells lose their middle so that the rows fit. If the file has a `way_to_rest`, a
 * terminal gets only a screenful of them. */
void table_write(const struct table *table, struct output_file *file);

/* Likewise for a table with no rows yet, and perhaps too many to hold. `add_row` is called twice for each. */
typedef void table_row_adder(struct table *table, size_t index, const void *context);
void table_write_rows(struct table *table, struct output_file *file, size_t count, table_row_adder *add_row,
                      const void *context);

/* A line of text above or below a table. Its arguments are made safe, and it fits a screen that is redrawn.
 */
void table_append_line(struct output_file *file, const char *format, ...) PRINTF_LIKE(2, 3);

/* The lines that a screenful has beside `other_lines` and a prompt. SIZE_MAX if all rows are to be written.
 */
size_t table_screenful(const struct output_file *file, size_t other_lines);
/* Says how to see the rows that were left out, if there are any. */
void table_tell_of_rest(struct output_file *file, size_t rows);

/* Ends the line that starts at `start`. Unless `most` is 0, one of more columns than that loses its end. */
void table_end_line(struct buffer *out, size_t start, size_t most);
