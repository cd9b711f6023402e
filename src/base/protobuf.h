/* The wire format of protocol buffers. A library's decoder would build the whole message in memory, at eight
 * bytes and more for each number; this reads one field at a time, in place. */
#pragma once

#include "base/buffer.h"

enum wire_type {
    WIRE_VARINT = 0,
    WIRE_FIXED64 = 1,
    WIRE_BYTES = 2,
    WIRE_FIXED32 = 5,
};

struct protobuf_field {
    uint64_t number;
    enum wire_type type;
    uint64_t value;     /* of a varint; else 0 */
    struct slice bytes; /* its value as it is stored, without any length */
};

/* The take functions return false, and leave `rest` as it was, if it does not start with a whole item. */

static inline bool protobuf_take_varint(struct slice *rest, uint64_t *value)
{
    const uint8_t *bytes = (const uint8_t *)rest->data;
    uint64_t number = 0;

    for (size_t i = 0; i < MIN_OF(rest->len, 10); i++) {
        number |= (uint64_t)(bytes[i] & 0x7f) << 7 * i;
        if (bytes[i] < 0x80) {
            *rest = slice_skip(*rest, i + 1);
            *value = number;
            return true;
        }
    }
    return false;
}

static inline bool protobuf_take_field(struct slice *rest, struct protobuf_field *field)
{
    struct slice after = *rest;
    uint64_t tag, len;

    if (!protobuf_take_varint(&after, &tag) || tag >> 3 == 0)
        return false;
    *field = (struct protobuf_field){ tag >> 3, tag & 7 };
    if (field->type == WIRE_VARINT) {
        struct slice beyond = after;

        if (!protobuf_take_varint(&beyond, &field->value))
            return false;
        len = after.len - beyond.len;
    } else if (field->type == WIRE_FIXED64 || field->type == WIRE_FIXED32) {
        len = field->type == WIRE_FIXED64 ? 8 : 4;
    } else if (field->type != WIRE_BYTES || !protobuf_take_varint(&after, &len)) {
        return false;
    }
    if (len > after.len)
        return false;
    field->bytes = slice_head(after, len);
    *rest = slice_skip(after, len);
    return true;
}

/* Sets `values[N]` to the varint of field N, for each N below `count` that the message has. False if the
 * message is malformed. */
static inline bool protobuf_read_numbers(struct slice message, uint64_t *values, size_t count)
{
    struct protobuf_field field;

    while (protobuf_take_field(&message, &field)) {
        if (field.type == WIRE_VARINT && field.number < count)
            values[field.number] = field.value;
    }
    return !message.len;
}

static inline void protobuf_put_varint(struct buffer *out, uint64_t number)
{
    for (; number > 0x7f; number >>= 7)
        buffer_append_byte(out, (char)(number | 0x80));
    buffer_append_byte(out, (char)number);
}

static inline void protobuf_put_number(struct buffer *out, unsigned field, uint64_t number)
{
    protobuf_put_varint(out, field << 3 | WIRE_VARINT);
    protobuf_put_varint(out, number);
}

/* Empties `bytes`. */
static inline void protobuf_put_bytes(struct buffer *out, unsigned field, struct buffer *bytes)
{
    protobuf_put_varint(out, field << 3 | WIRE_BYTES);
    protobuf_put_varint(out, bytes->len);
    buffer_append(out, buffer_slice(bytes));
    bytes->len = 0;
}
