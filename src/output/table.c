#include "output/table.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/escape.h"
#include "base/text.h"
#include "base/wording.h"

#define GUTTER 2
#define NARROWEST 10
/* On a screen that is redrawn, other columns go before the last gets narrower than this. */
#define NARROWEST_LAST 20
/* A command's totals, a blank line, the headings, and the line that tells of the rest. */
#define LINES_BESIDE_ROWS 4
/* In piped output, cells are padded to at most this width, so one long name does not widen every row. */
#define WIDEST_PADDING 60

void table_init(struct table *table, const struct column *columns, size_t column_count)
{
    *table = (struct table){ columns, column_count };
    for (size_t i = 0; i < column_count; i++)
        table_add(table, slice_from_string(columns[i].heading));
}

void table_deinit(struct table *table)
{
    buffer_deinit(&table->text);
    vector_deinit(&table->cell_ends);
}

void table_add(struct table *table, struct slice cell)
{
    escape_for_terminal(&table->text, cell);
    vector_push(&table->cell_ends, table->text.len);
}

void table_take(struct table *table, struct buffer *cell)
{
    table_add(table, buffer_slice(cell));
    cell->len = 0;
}

void table_add_percent(struct table *table, double percent)
{
    double hundredths = percent * 100, rounded = round(hundredths);

    /* printf() takes most of the time of a long table, and is needed only where rounding is in doubt. */
    if (rounded >= 0 && rounded <= 10000 && fabs(hundredths - rounded) < 0.499) {
        unsigned digits = (unsigned)rounded;
        const char rest[] = { '.', (char)('0' + digits / 10 % 10), (char)('0' + digits % 10), '%' };

        buffer_append_number(&table->text, digits / 100);
        buffer_append(&table->text, (struct slice){ rest, sizeof(rest) });
    } else {
        buffer_printf(&table->text, "%.2f%%", percent);
    }
    vector_push(&table->cell_ends, table->text.len);
}

void table_add_count(struct table *table, uint64_t count)
{
    buffer_append_number(&table->text, count);
    vector_push(&table->cell_ends, table->text.len);
}

static struct slice cell_at(const struct table *table, size_t index)
{
    struct slice up_to_end = slice_head(buffer_slice(&table->text), table->cell_ends.items[index]);

    return slice_skip(up_to_end, index ? table->cell_ends.items[index - 1] : 0);
}

/* A column of width 0 is not shown. */
static size_t total_width(const struct table *table, const size_t *widths, size_t most_for_text)
{
    size_t total = 0;

    for (size_t i = 0; i < table->column_count; i++) {
        if (widths[i])
            total += (total ? GUTTER : 0) +
                     (table->columns[i].is_number ? widths[i] : MIN_OF(widths[i], most_for_text));
    }
    return total;
}

/* Takes away minor columns, and then those of text from the left, until the rest can be made to fit. */
static void drop_columns(const struct table *table, size_t *widths, size_t room)
{
    size_t last = table->column_count - 1;
    size_t extra = MIN_OF(widths[last], NARROWEST_LAST) - MIN_OF(widths[last], NARROWEST);

    for (int is_first_round = 1; is_first_round >= 0; is_first_round--) {
        for (size_t i = 0; i < last && total_width(table, widths, NARROWEST) + extra > room; i++) {
            if (is_first_round ? table->columns[i].is_minor : !table->columns[i].is_number)
                widths[i] = 0;
        }
    }
}

/* Narrows the widest column of text, again and again. */
static void fit(const struct table *table, size_t *widths, size_t room)
{
    for (size_t i = 0; i < table->column_count; i++)
        widths[i] = MIN_OF(widths[i], MAX_OF(room, 32));
    for (size_t total = total_width(table, widths, SIZE_MAX); total > room; total--) {
        size_t *widest = NULL;

        for (size_t i = 0; i < table->column_count; i++) {
            if (!table->columns[i].is_number && widths[i] > (widest ? *widest : NARROWEST))
                widest = &widths[i];
        }
        if (!widest)
            return;
        --*widest;
    }
}

static void append_spaces(struct buffer *out, size_t count)
{
    memset(buffer_reserve(out, count), ' ', count);
    out->len += count;
}

void table_end_line(struct buffer *out, size_t start, size_t most)
{
    struct slice line = slice_skip(buffer_slice(out), start);

    if (most && text_width(line) > most) {
        struct slice dots = slice_head(SLICE("..."), most);

        out->len = start + text_head(line, most - dots.len).len;
        buffer_append(out, dots);
    }
    buffer_append_byte(out, '\n');
}

static void append_row(const struct table *table, size_t row, const size_t *widths, bool shortens,
                       struct buffer *out)
{
    CLEANUP(buffer_deinit) struct buffer shortened = { 0 };

    for (size_t column = 0; column < table->column_count; column++) {
        struct slice cell = cell_at(table, row * table->column_count + column);
        bool is_number = table->columns[column].is_number;

        if (shortens && !widths[column])
            continue;
        if (shortens) {
            shortened.len = 0;
            text_shorten(&shortened, cell, widths[column]);
            cell = buffer_slice(&shortened);
        }

        size_t width = text_width(cell), padding = widths[column] - MIN_OF(width, widths[column]);
        append_spaces(out, is_number ? padding : 0);
        buffer_append(out, cell);
        if (column + 1 < table->column_count)
            append_spaces(out, GUTTER + (is_number ? 0 : padding));
    }
}

/* Where rows come from if the table does not hold them. */
struct row_source {
    struct table *table;
    table_row_adder *add_row;
    const void *context;
};

/* Returns where the table has the row. Row 0 has the headings. */
static size_t fetch_row(const struct row_source *source, size_t row)
{
    if (!source || !row)
        return row;
    source->table->cell_ends.len = source->table->column_count;
    source->table->text.len = *vector_last(&source->table->cell_ends);
    source->add_row(source->table, row - 1, source->context);
    return 1;
}

static void write_rows(const struct table *table, struct output_file *file, size_t rows,
                       const struct row_source *source)
{
    CLEANUP(memory_release) size_t *widths = memory_zeroed(table->column_count, sizeof(*widths));
    size_t room = output_file_window(file).columns;
    size_t screenful = table->is_whole ? SIZE_MAX : table_screenful(file, LINES_BESIDE_ROWS);
    /* One more row takes no more room than saying that it is left out. */
    size_t shown = rows && rows - 1 > screenful ? screenful : rows;

    for (size_t row = 0; row <= shown; row++) {
        size_t first = fetch_row(source, row) * table->column_count;

        for (size_t i = 0; i < table->column_count; i++) {
            size_t width = text_width(cell_at(table, first + i));

            widths[i] = MAX_OF(widths[i], room ? width : MIN_OF(width, WIDEST_PADDING));
        }
    }
    if (room && file->is_redrawn)
        drop_columns(table, widths, room);
    if (room)
        fit(table, widths, room);
    for (size_t row = 0; row <= shown && output_file_drain(file); row++) {
        size_t start = file->text.len;

        append_row(table, fetch_row(source, row), widths, room, &file->text);
        table_end_line(&file->text, start, file->is_redrawn ? room : 0);
    }
    table_tell_of_rest(file, rows - shown);
}

void table_write(const struct table *table, struct output_file *file)
{
    write_rows(table, file, table->cell_ends.len / table->column_count - 1, NULL);
}

void table_write_rows(struct table *table, struct output_file *file, size_t count, table_row_adder *add_row,
                      const void *context)
{
    write_rows(table, file, count, &(struct row_source){ table, add_row, context });
}

void table_append_line(struct output_file *file, const char *format, ...)
{
    size_t start = file->text.len;
    va_list arguments;
    char *text;

    va_start(arguments, format);
    if (vasprintf(&text, format, arguments) < 0)
        memory_exhausted();
    va_end(arguments);
    escape_for_terminal(&file->text, slice_from_string(text));
    free(text);
    table_end_line(&file->text, start, file->is_redrawn ? output_file_window(file).columns : 0);
}

size_t table_screenful(const struct output_file *file, size_t other_lines)
{
    size_t lines = file->way_to_rest ? output_file_window(file).lines : 0;

    return lines ? MAX_OF(lines - MIN_OF(lines, other_lines + 1), 1) : SIZE_MAX;
}

void table_tell_of_rest(struct output_file *file, size_t rows)
{
    if (rows)
        table_append_line(file, "... and %zu more row%s; %s", rows, plural(rows), file->way_to_rest);
}
