/* A growable array of bytes. A zeroed struct is empty. Growing invalidates pointers into it. */
#pragma once

#include "base/macros.h"
#include "base/slice.h"

struct buffer {
    char *data;
    size_t len, capacity;
};

void buffer_deinit(struct buffer *buffer);

void buffer_grow(struct buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and returns where they go. The caller adds to `len`. */
static inline char *buffer_reserve(struct buffer *buffer, size_t extra)
{
    if (UNLIKELY(!buffer->data || buffer->capacity - buffer->len < extra))
        buffer_grow(buffer, extra);
    return buffer->data + buffer->len;
}

static inline void buffer_append(struct buffer *buffer, struct slice text)
{
    if (text.len)
        memcpy(buffer_reserve(buffer, text.len), text.data, text.len);
    buffer->len += text.len;
}

static inline void buffer_append_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer->len++;
}

static inline void buffer_append_string(struct buffer *buffer, const char *string)
{
    buffer_append(buffer, slice_from_string(string));
}

/* Removes the first `len` bytes. */
void buffer_drop(struct buffer *buffer, size_t len);

void buffer_append_number(struct buffer *buffer, uint64_t number);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);

static inline struct slice buffer_slice(const struct buffer *buffer)
{
    return (struct slice){ buffer->data ? buffer->data : "", buffer->len };
}

/* The bytes with a NUL after them, valid until the buffer changes. */
const char *buffer_string(struct buffer *buffer);
