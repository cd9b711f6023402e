#include "formats/json/script_frame.h"

#include <ctype.h>

static void decode_file_url(struct buffer *url)
{
    struct slice rest = { url->data, url->len };

    if (!slice_cut_prefix(&rest, "file://") || slice_first(rest) != '/')
        return;
    for (url->len = 0; rest.len;) {
        const unsigned char *bytes = (const unsigned char *)rest.data;
        bool is_escape = rest.len > 2 && bytes[0] == '%' && isxdigit(bytes[1]) && isxdigit(bytes[2]);

        if (is_escape)
            url->data[url->len++] = (char)strtol((char[]){ rest.data[1], rest.data[2], '\0' }, NULL, 16);
        else
            url->data[url->len++] = rest.data[0];
        rest = slice_skip(rest, is_escape ? 3 : 1);
    }
}

uint32_t script_frame(struct collector *collector, struct slice name, struct buffer *file, uint64_t line)
{
    struct frame_text frame = { name };

    decode_file_url(file);

    size_t file_len = file->len;
    if (file_len && line) {
        buffer_append_byte(file, ':');
        buffer_append_number(file, line);
        frame.source = buffer_slice(file);
    }
    frame.module = slice_head(buffer_slice(file), file_len);
    return collector_frame(collector, &frame);
}
