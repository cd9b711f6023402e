#include "formats/jfr/encoding.h"

#define BLOCK_LEN 64

uint64_t jfr_number_near_end(struct bytes *bytes)
{
    uint64_t number = 0;

    for (size_t i = 0; i < bytes->rest.len; i++) {
        uint8_t byte = (uint8_t)bytes->rest.data[i];

        number |= (uint64_t)(byte & 0x7f) << 7 * i;
        if (byte < 0x80) {
            bytes->rest = slice_skip(bytes->rest, i + 1);
            return number;
        }
    }
    bytes->is_short = true;
    return 0;
}

/* A bit for each byte of a block that has its top bit set. */
static inline uint64_t top_bits(const char *block)
{
    uint64_t bits = 0;

#pragma GCC unroll 4
    for (size_t i = 0; i < BLOCK_LEN; i += LANE_COUNT)
        bits |= (uint64_t)jfr_top_bits(block + i) << i;
    return bits;
}

void jfr_skip_many_numbers(struct bytes *bytes, uint64_t count)
{
    struct bytes own = *bytes;

    /* Each step starts at a number, and passes those that end in the next block. */
    while (count && own.rest.len >= BLOCK_LEN) {
        uint64_t goes_on = top_bits(own.rest.data), eights = goes_on & goes_on >> 1;

        eights &= eights >> 2;
        eights &= eights >> 4;

        /* A ninth byte ends its number whatever its top bit, so stop before the first such number. */
        uint64_t ends = ~goes_on & ((eights & -eights) - 1);
        uint64_t found = (uint64_t)__builtin_popcountll(ends);
        if (!found) {
            own.rest = slice_skip(own.rest, JFR_NUMBER_LEN_MAX);
            count--;
        } else if (found <= count) {
            own.rest = slice_skip(own.rest, BLOCK_LEN - (size_t)__builtin_clzll(ends));
            count -= found;
        } else {
            while (--count)
                ends &= ends - 1;
            own.rest = slice_skip(own.rest, (size_t)__builtin_ctzll(ends) + 1);
        }
    }
    for (; count && !own.is_short; count--)
        jfr_number(&own);
    *bytes = own;
}

static void append_character(struct buffer *out, uint32_t code)
{
    static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    buffer_append_byte(out, (char)(leads[more] | code >> 6 * more));
    while (more--)
        buffer_append_byte(out, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

/* The half of a surrogate pair that the three bytes at `offset` encode, less 0xd800; or -1. */
static int surrogate_at(const struct buffer *text, size_t offset)
{
    uint64_t three = number_at(buffer_slice(text), offset, 3);

    return (three & 0xc0e0ff) == 0x80a0ed ? (int)((three >> 8 & 0x1f) << 6 | (three >> 16 & 0x3f)) : -1;
}

/* The JVM encodes each half of a surrogate pair by itself, even in what it calls UTF-8. */
static void join_surrogates(struct buffer *text, size_t start)
{
    const struct buffer old = *text;

    if (!slice_find_byte(slice_skip(buffer_slice(text), start), '\xed'))
        return;
    /* The text only shrinks, so it is rewritten in place. */
    text->len = start;
    for (size_t i = start; i < old.len;) {
        int high = surrogate_at(&old, i), low = surrogate_at(&old, i + 3);

        if (high >= 0 && high < 0x400 && low >= 0x400) {
            append_character(text, (uint32_t)(0x10000 + (high << 10) + low - 0x400));
            i += 6;
        } else {
            text->data[text->len++] = old.data[i++];
        }
    }
}

void jfr_string(struct bytes *bytes, struct buffer *out)
{
    uint64_t form = bytes_number(bytes, 1);
    size_t start = out ? out->len : 0;

    if (form == JFR_STRING_CONSTANT) {
        jfr_number(bytes);
    } else if (form == JFR_STRING_UTF16 && !out) {
        jfr_skip_numbers(bytes, jfr_count(bytes));
    } else if (form == JFR_STRING_UTF16) {
        for (size_t count = jfr_count(bytes); count; count--)
            append_character(out, (uint16_t)jfr_number(bytes));
    } else if (form == JFR_STRING_UTF8 || form == JFR_STRING_LATIN1) {
        struct slice text = bytes_take(bytes, jfr_count(bytes), 1);

        if (out && form == JFR_STRING_UTF8)
            buffer_append(out, text);
        for (size_t i = 0; out && form == JFR_STRING_LATIN1 && i < text.len; i++)
            append_character(out, (uint8_t)text.data[i]);
    } else if (form > JFR_STRING_LATIN1) {
        bytes->is_short = true;
    }
    if (out)
        join_surrogates(out, start);
}
