#include "store/percent_code.h"

#include <stdlib.h>

static bool is_kept_byte(char c)
{
    return is_word_byte(c) || c == '-' || c == '.';
}

static bool is_encoded_byte(char c)
{
    return is_kept_byte(c) || c == '%';
}

bool percent_is_encoded(struct slice name)
{
    return slice_all(name, is_encoded_byte) && name.data[0] != '.';
}

void percent_encode(struct buffer *out, struct slice name)
{
    for (size_t i = 0; i < name.len; i++) {
        char c = name.data[i];

        if (is_kept_byte(c) && (i || c != '.')) {
            buffer_append_byte(out, c);
            continue;
        }
        buffer_append_byte(out, '%');
        buffer_append_byte(out, "0123456789ABCDEF"[(unsigned char)c / 16]);
        buffer_append_byte(out, "0123456789ABCDEF"[(unsigned char)c % 16]);
    }
}

void percent_decode(struct buffer *out, struct slice name)
{
    for (size_t i = 0; i < name.len; i++) {
        if (name.data[i] != '%' || i + 2 >= name.len) {
            buffer_append_byte(out, name.data[i]);
            continue;
        }
        buffer_append_byte(out, (char)strtol((char[]){ name.data[i + 1], name.data[i + 2], 0 }, NULL, 16));
        i += 2;
    }
}
