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
