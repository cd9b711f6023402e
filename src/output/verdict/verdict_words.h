/* A verdict in words, for people: the parts that the table, Markdown and the picture share. */
#pragma once

#include "output/units.h"
#include "output/verdict/verdict_result.h"

struct verdict_row {
    const struct function_verdict *function; /* NULL for the whole profile */
    const struct change *change;
};

typedef VECTOR(struct verdict_row) verdict_row_vector;

/* The total, and what was found: failures first, and own weights before those with callees. If nothing was,
 * the heaviest functions. */
void verdict_list_rows(const struct verdict *verdict, verdict_row_vector *rows);

enum verdict_cell {
    CELL_FINDING,
    CELL_CHANGE,
    CELL_INTERVAL,
    CELL_BEFORE,
    CELL_AFTER,
    CELL_SHARE,
    CELL_WEIGHT,
    CELL_FUNCTION,
    CELL_COUNT,
};

extern const char *const verdict_headings[CELL_COUNT];

/* Where the words go. `name` appends text from the input. */
struct verdict_page {
    const struct verdict_result *result;
    struct buffer *out;
    text_escaper *name;
};

void verdict_append_cell(const struct verdict_page *page, struct verdict_row row, enum verdict_cell cell);

/* One sentence, with no line end. */
void verdict_append_headline(const struct verdict_page *page);

/* What the verdict rests on and what it could have seen, a line each, after `bullet`. */
void verdict_append_remarks(const struct verdict_page *page, const char *bullet);
