/* Text in columns. Cells are made safe for a terminal. */
#pragma once

#include "output/output_file.h"

#include "base/vector.h"

struct column {
    const char *heading;
    bool is_number; /* right-aligned, and never shortened */
};

struct table {
    const struct column *columns;
    size_t column_count;
    struct buffer text;
    VECTOR(size_t) cell_ends;
};

void table_init(struct table *table, const struct column *columns, size_t column_count);
void table_deinit(struct table *table);

/* Cells fill the rows from left to right. */
void table_add(struct table *table, struct slice cell);
/* Adds the buffer's text and empties it. */
void table_take(struct table *table, struct buffer *cell);

/* On a terminal, long cells lose their middle so that the rows fit. */
void table_write(const struct table *table, struct output_file *file);
