/* Numbers and texts as packs hold them: a number is a varint, and a text is its length and its bytes. */
#pragma once

#include "base/bytes.h"
#include "base/protobuf.h"

static inline void coding_put_number(struct buffer *out, uint64_t number)
{
    protobuf_put_varint(out, number);
}

static inline void coding_put_text(struct buffer *out, struct slice text)
{
    coding_put_number(out, text.len);
    buffer_append(out, text);
}

static inline uint64_t coding_take_number(struct bytes *bytes)
{
    uint64_t number = 0;

    bytes->is_short |= !protobuf_take_varint(&bytes->rest, &number);
    return number;
}

/* A number that is not below `end` reads as zero, and is noted like a missing one. */
static inline uint64_t coding_take_below(struct bytes *bytes, uint64_t end)
{
    uint64_t number = coding_take_number(bytes);

    bytes->is_short |= number >= end;
    return number < end ? number : 0;
}

static inline struct slice coding_take_text(struct bytes *bytes)
{
    return bytes_take(bytes, coding_take_number(bytes), 1);
}
