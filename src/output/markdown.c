#include "output/markdown.h"

#include "base/escape.h"

/* Parsers differ on these within a code span in a table, and would trim a space at its end. */
static bool fits_code_span(struct slice text)
{
    for (size_t i = 0; i < text.len; i++) {
        if (is_one_of(text.data[i], "`|\\<>"))
            return false;
    }
    return text.len && slice_trim(text).len == text.len;
}

void markdown_append_code(struct buffer *out, struct slice name)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    escape_for_terminal(&text, name);
    if (fits_code_span(buffer_slice(&text))) {
        buffer_printf(out, "`%s`", buffer_string(&text));
        return;
    }
    buffer_append_string(out, "<code>");
    for (size_t i = 0; i < text.len; i++) {
        if (is_one_of(text.data[i], "`|\\<>&*_~[]!$@#:"))
            buffer_printf(out, "&#%d;", text.data[i]);
        else
            buffer_append_byte(out, text.data[i]);
    }
    buffer_append_string(out, "</code>");
}
