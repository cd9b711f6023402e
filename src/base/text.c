#include "base/text.h"

#include <unistr.h>
#include <uniwidth.h>

uint32_t text_take_character(struct slice *text, struct slice *bytes)
{
    ucs4_t character = (unsigned char)text->data[0];
    int len = character < 0x80 ? 1 : u8_mbtoucr(&character, (const uint8_t *)text->data, text->len);

    *bytes = slice_head(*text, (size_t)MAX_OF(len, 1));
    *text = slice_skip(*text, bytes->len);
    return len > 0 ? character : NO_CHARACTER;
}

/* Takes one character off `text`, and returns its width in columns. */
static size_t take_width(struct slice *text)
{
    struct slice bytes;
    uint32_t character = text_take_character(text, &bytes);
    int width = bytes.len == 1 ? 1 : uc_width(character, "UTF-8");

    return width < 0 ? 1 : (size_t)width;
}

static bool is_ascii(char byte)
{
    return (unsigned char)byte < 0x80;
}

size_t text_width(struct slice text)
{
    size_t width = slice_take_while(&text, is_ascii).len;

    while (text.len)
        width += take_width(&text);
    return width;
}

struct slice text_head(struct slice text, size_t width)
{
    size_t len = 0, used = 0;

    for (struct slice rest = text; rest.len && (used += take_width(&rest)) <= width;)
        len = text.len - rest.len;
    return slice_head(text, len);
}

void text_shorten(struct buffer *out, struct slice text, size_t width)
{
    if (text_width(text) > width) {
        /* A function's own name comes last, so the end gets more room. */
        struct slice head = text_head(text, (width - 3) * 2 / 5);

        text = slice_skip(text, head.len);
        buffer_append(out, head);
        buffer_append_string(out, "...");

        size_t rest_width = text_width(text), room = width - 3 - text_width(head);
        while (rest_width > room)
            rest_width -= take_width(&text);
    }
    buffer_append(out, text);
}
