/* JFR's numbers and strings. A read past the end, or of what makes no sense, sets `is_short`. */
#pragma once

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/lanes.h"

/* A number has seven bits in each of up to eight bytes, lowest first, and all eight bits of a ninth. The top
 * bit of the first eight says that another byte follows. */
#define JFR_NUMBER_LEN_MAX 9
#define JFR_TOP_BITS 0x8080808080808080

uint64_t jfr_number_near_end(struct bytes *bytes);

static ALWAYS_INLINE uint64_t jfr_number(struct bytes *bytes)
{
    uint64_t word;

    if (UNLIKELY(bytes->rest.len < JFR_NUMBER_LEN_MAX)) {
        /* With a copy, the compiler can keep the caller's cursor in registers. */
        struct bytes copy = *bytes;

        word = jfr_number_near_end(&copy);
        *bytes = copy;
        return word;
    }
    memcpy(&word, bytes->rest.data, sizeof(word));
    if (!(word & 0x80)) {
        bytes->rest = slice_skip(bytes->rest, 1);
        return word & 0x7f;
    }

    uint64_t ends = ~word & JFR_TOP_BITS, ninth = ends ? 0 : (uint8_t)bytes->rest.data[8];
    bytes->rest = slice_skip(bytes->rest, ends ? (size_t)__builtin_ctzll(ends) / 8 + 1 : JFR_NUMBER_LEN_MAX);
    word &= ends ^ (ends - 1);
    word = (word & 0x007f007f007f007f) | (word & 0x7f007f007f007f00) >> 1;
    word = (word & 0x00003fff00003fff) | (word & 0x3fff00003fff0000) >> 2;
    return (word & 0x0fffffff) | (word >> 32) << 28 | ninth << 56;
}

/* A bit for each of 16 bytes that has its top bit set. */
static inline unsigned jfr_top_bits(const char *bytes)
{
    return lanes_mask((lane_flags)lanes_load(bytes) < 0);
}

/* The number of items that follow, each of at least one byte. 0 if so many do not fit. */
static inline size_t jfr_count(struct bytes *bytes)
{
    uint64_t count = jfr_number(bytes);

    bytes->is_short |= count > bytes->rest.len;
    return bytes->is_short ? 0 : count;
}

void jfr_skip_many_numbers(struct bytes *bytes, uint64_t count);

static ALWAYS_INLINE void jfr_skip_numbers(struct bytes *bytes, uint64_t count)
{
    if (count == 1)
        jfr_number(bytes);
    else if (count)
        jfr_skip_many_numbers(bytes, count);
}

/* A string's first byte. */
enum jfr_string_form {
    JFR_STRING_NULL,
    JFR_STRING_EMPTY,
    JFR_STRING_CONSTANT, /* its key follows */
    JFR_STRING_UTF8,
    JFR_STRING_UTF16,
    JFR_STRING_LATIN1,
};

/* Appends the string as UTF-8, or only skips it if `out` is NULL. A constant appends nothing. */
void jfr_string(struct bytes *bytes, struct buffer *out);
