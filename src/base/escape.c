#include "base/escape.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

static locale_t utf8_locale;

static void load_utf8_locale(void)
{
    utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

/* Takes one character off `text`. A byte that starts none is taken alone and gives WEOF. */
static wint_t take_character(struct slice *text, struct slice *bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    wint_t result = (unsigned char)text->data[0];
    size_t len = 1;

    if (result >= 0x80) {
        mbstate_t state = { 0 };
        wchar_t wide = 0;

        pthread_once(&once, load_utf8_locale);
        locale_t before = uselocale(utf8_locale);
        len = mbrtowc(&wide, text->data, text->len, &state);
        uselocale(before);
        result = len >= 2 && len <= 4 && wide <= 0x10ffff ? (wint_t)wide : WEOF;
    }
    *bytes = slice_head(*text, result == WEOF ? 1 : len);
    *text = slice_skip(*text, bytes->len);
    return result;
}

static bool is_control(wint_t character)
{
    return character < 0x20 || (character >= 0x7f && character < 0xa0);
}

#define REPLACEMENT_CHARACTER SLICE("\xef\xbf\xbd")

void escape_to_utf8(struct buffer *out, struct slice text)
{
    while (text.len) {
        struct slice bytes;
        bool is_valid = take_character(&text, &bytes) != WEOF;

        buffer_append(out, is_valid ? bytes : REPLACEMENT_CHARACTER);
    }
}

void escape_for_xml(struct buffer *out, struct slice text)
{
    while (text.len) {
        struct slice bytes;
        wint_t character = take_character(&text, &bytes);

        if (character == WEOF || character == 0xfffe || character == 0xffff ||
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

/* Takes one character off `text`. */
static size_t take_width(struct slice *text)
{
    struct slice bytes;
    wint_t character = take_character(text, &bytes);

    if (bytes.len == 1)
        return 1;

    locale_t before = uselocale(utf8_locale);
    int width = wcwidth((wchar_t)character);
    uselocale(before);
    return width < 0 ? 1 : (size_t)width;
}

size_t text_width(struct slice text)
{
    size_t width = 0;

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

void escape_for_terminal(struct buffer *out, struct slice text)
{
    while (text.len) {
        struct slice bytes;
        wint_t character = take_character(&text, &bytes);

        if (character != WEOF && !is_control(character)) {
            buffer_append(out, bytes);
            continue;
        }
        for (size_t i = 0; i < bytes.len; i++)
            buffer_printf(out, "\\x%02x", (unsigned char)bytes.data[i]);
    }
}
