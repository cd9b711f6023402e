#include "output/csv.h"

#include "base/escape.h"
#include "output/units.h"
#include "profile/labels.h"

void csv_append_text(struct output_file *file, struct slice text)
{
    CLEANUP(buffer_deinit) struct buffer escaped = { 0 };
    struct buffer *out = &file->text;
    bool needs_quotes = false;

    (file->is_terminal ? escape_for_terminal : escape_to_utf8)(&escaped, text);
    text = buffer_slice(&escaped);
    for (size_t i = 0; i < text.len; i++)
        needs_quotes |= is_one_of(text.data[i], "\",;\t\r\n");
    buffer_append_string(out, needs_quotes ? "\"" : "");
    /* A spreadsheet would evaluate it as a formula. */
    if (is_one_of(slice_first(slice_trim(text)), "=+-@") || is_one_of(slice_first(text), "\t\r"))
        buffer_append_byte(out, '\'');
    for (size_t i = 0; i < text.len; i++)
        buffer_append(out, text.data[i] == '"' ? SLICE("\"\"") : (struct slice){ &text.data[i], 1 });
    buffer_append_string(out, needs_quotes ? "\"" : "");
}

void csv_add_text(struct output_file *file, struct slice text)
{
    buffer_append_byte(&file->text, ',');
    csv_append_text(file, text);
}

void csv_add_id(struct output_file *file, int32_t id)
{
    buffer_append_byte(&file->text, ',');
    if (id != ID_UNKNOWN)
        buffer_printf(&file->text, "%d", id);
}

void csv_add_seconds(struct output_file *file, uint64_t nanoseconds)
{
    buffer_append_byte(&file->text, ',');
    units_append_seconds(&file->text, nanoseconds, 6, '.');
}
