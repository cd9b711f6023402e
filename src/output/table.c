#include "output/table.h"

#include <sys/ioctl.h>

#include "base/escape.h"
#include "base/text.h"

#define GUTTER 2
#define NARROWEST 10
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

static struct slice cell_at(const struct table *table, size_t index)
{
    struct slice up_to_end = slice_head(buffer_slice(&table->text), table->cell_ends.items[index]);

    return slice_skip(up_to_end, index ? table->cell_ends.items[index - 1] : 0);
}

/* Narrows the widest column of text, again and again. */
static void fit(const struct table *table, size_t *widths, size_t room)
{
    size_t total = GUTTER * (table->column_count - 1);

    for (size_t i = 0; i < table->column_count; i++) {
        widths[i] = MIN_OF(widths[i], MAX_OF(room, 32));
        total += widths[i];
    }
    for (; total > room; total--) {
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

void table_write(const struct table *table, struct output_file *file)
{
    CLEANUP(memory_release) size_t *widths = memory_zeroed(table->column_count, sizeof(*widths));
    CLEANUP(buffer_deinit) struct buffer shortened = { 0 };
    struct winsize window = { 0 };
    bool has_window = !ioctl(file->fd, TIOCGWINSZ, &window) && window.ws_col;

    for (size_t i = 0; i < table->cell_ends.len; i++) {
        size_t width = text_width(cell_at(table, i)), *widest = &widths[i % table->column_count];

        *widest = MAX_OF(*widest, has_window ? width : MIN_OF(width, WIDEST_PADDING));
    }
    if (has_window)
        fit(table, widths, window.ws_col);
    for (size_t i = 0; i < table->cell_ends.len && output_file_drain(file); i++) {
        size_t column = i % table->column_count;
        struct slice cell = cell_at(table, i);
        bool is_last = column + 1 == table->column_count, is_number = table->columns[column].is_number;

        if (has_window) {
            shortened.len = 0;
            text_shorten(&shortened, cell, widths[column]);
            cell = buffer_slice(&shortened);
        }

        size_t width = text_width(cell), padding = widths[column] - MIN_OF(width, widths[column]);
        append_spaces(&file->text, is_number ? padding : 0);
        buffer_append(&file->text, cell);
        if (is_last)
            buffer_append_byte(&file->text, '\n');
        else
            append_spaces(&file->text, GUTTER + (is_number ? 0 : padding));
    }
}
