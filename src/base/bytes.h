/* Reads little-endian fields that may be unaligned or missing. What is missing reads as zero, and is noted.
 */
#pragma once

#include "base/slice.h"

struct bytes {
    struct slice rest;
    bool is_short;
};

static inline struct slice bytes_take(struct bytes *bytes, uint64_t count, size_t size)
{
    bytes->is_short |= count > bytes->rest.len / size;

    struct slice taken = slice_head(bytes->rest, bytes->is_short ? 0 : count * size);
    bytes->rest = slice_skip(bytes->rest, taken.len);
    return taken;
}

static inline uint64_t number_at(struct slice text, size_t offset, size_t size)
{
    uint64_t number = 0;

    if (offset <= text.len && size <= text.len - offset)
        memcpy(&number, text.data + offset, size);
    return number;
}

static inline uint64_t bytes_number(struct bytes *bytes, size_t size)
{
    return number_at(bytes_take(bytes, 1, size), 0, size);
}

/* Up to a NUL or a line end, which no name may hold. */
static inline struct slice string_at(struct slice text, size_t offset)
{
    text = slice_skip(text, offset < text.len ? offset : text.len);
    text = slice_take_until(&text, '\0');
    return slice_take_until(&text, '\n');
}

/* A length and that many bytes. */
static inline struct slice bytes_string(struct bytes *bytes)
{
    return string_at(bytes_take(bytes, bytes_number(bytes, 4), 1), 0);
}
