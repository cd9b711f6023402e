#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

void buffer_deinit(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){ 0 };
}

void buffer_grow(struct buffer *buffer, size_t extra)
{
    buffer->capacity = MAX_OF(buffer->len + extra, buffer->capacity * 2 + 64);
    buffer->data = memory_resize(buffer->data, buffer->capacity, 1);
}

void buffer_drop(struct buffer *buffer, size_t len)
{
    buffer->len -= len;
    if (len)
        memmove(buffer->data, buffer->data + len, buffer->len);
}

void buffer_append_number(struct buffer *buffer, uint64_t number)
{
    /* This runs for each line of output, and printf would take longer than the rest of a short line. */
    char digits[20];
    char *start = digits + sizeof(digits);

    do {
        *--start = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    buffer_append(buffer, slice_between(start, digits + sizeof(digits)));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    char *text;

    va_start(arguments, format);
    int len = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (len < 0)
        memory_exhausted();
    buffer_append(buffer, (struct slice){ text, (size_t)len });
    free(text);
}

const char *buffer_string(struct buffer *buffer)
{
    *buffer_reserve(buffer, 1) = '\0';
    return buffer->data;
}
