#include "base/escape.h"

#include "base/text.h"

static bool is_control(uint32_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

#define REPLACEMENT_CHARACTER SLICE("\xef\xbf\xbd")

void escape_to_utf8(struct buffer *out, struct slice text)
{
    while (text.len) {
        struct slice bytes;
        bool is_valid = text_take_character(&text, &bytes) != NO_CHARACTER;

        buffer_append(out, is_valid ? bytes : REPLACEMENT_CHARACTER);
    }
}

void escape_for_xml(struct buffer *out, struct slice text)
{
    while (text.len) {
        struct slice bytes;
        uint32_t character = text_take_character(&text, &bytes);

        if (character == NO_CHARACTER || character == 0xfffe || character == 0xffff ||
            (character < ' ' && character != '\t' && character != '\n'))
            bytes = REPLACEMENT_CHARACTER;
        else if (character == '<')
            bytes = SLICE("&lt;");
        else if (character == '>')
            bytes = SLICE("&gt;");
        else if (character == '&')
            bytes = SLICE("&amp;");
        else if (character == '"')
            bytes = SLICE("&#34;");
        else if (character == '\'')
            bytes = SLICE("&#39;");
        buffer_append(out, bytes);
    }
}

static bool is_printable(char byte)
{
    return byte >= ' ' && byte <= '~';
}

static void escape_controls(struct buffer *out, struct slice text, bool keeps_layout)
{
    buffer_append(out, slice_take_while(&text, is_printable));
    while (text.len) {
        struct slice bytes;
        uint32_t character = text_take_character(&text, &bytes);
        bool is_layout =
            character == '\n' || character == '\t' || (character == '\r' && slice_first(text) == '\n');

        if (character != NO_CHARACTER && (!is_control(character) || (keeps_layout && is_layout))) {
            buffer_append(out, bytes);
            continue;
        }
        for (size_t i = 0; i < bytes.len; i++)
            buffer_printf(out, "\\x%02x", (unsigned char)bytes.data[i]);
    }
}

void escape_for_terminal(struct buffer *out, struct slice text)
{
    escape_controls(out, text, false);
}

void escape_lines_for_terminal(struct buffer *out, struct slice text)
{
    escape_controls(out, text, true);
}
