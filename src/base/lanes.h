/* Inline SIMD on 16 bytes ("lanes"), for searches so short that a function call would dominate. */
#pragma once

#include "base/slice.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the first lane must be the lowest byte");

#define LANE_COUNT 16

typedef unsigned char lanes __attribute__((vector_size(LANE_COUNT)));
/* The result of a comparison: each lane is all ones if it matched, else zero. */
typedef signed char lane_flags __attribute__((vector_size(LANE_COUNT)));

static inline lanes lanes_load(const char *bytes)
{
    lanes result;

    memcpy(&result, bytes, sizeof(result));
    return result;
}

/* Packs the result of a comparison into one bit per lane. */
static inline unsigned lanes_mask(lane_flags flags)
{
#ifdef __SSE2__
    typedef char plain_bytes __attribute__((vector_size(LANE_COUNT)));

    return (unsigned)__builtin_ia32_pmovmskb128((plain_bytes)flags);
#else
    const uint64_t top_bits = 0x8080808080808080, gather = 0x0002040810204081;
    uint64_t halves[2];

    memcpy(halves, &flags, sizeof(halves));
    return (unsigned)((halves[0] & top_bits) * gather >> 56 | (halves[1] & top_bits) * gather >> 56 << 8);
#endif
}

static inline lane_flags lanes_are_digits(lanes bytes)
{
    return (lane_flags)(bytes - '0' < 10);
}

static inline lane_flags lanes_are_hex(lanes bytes)
{
    return lanes_are_digits(bytes) | (lane_flags)(bytes - 'a' < 6);
}

/* How many lanes in a row, counted from the last one, are set in the mask. */
static inline size_t lanes_count_last(unsigned mask)
{
    return (size_t)__builtin_clz(~(mask << LANE_COUNT));
}
