/* The hash functions of all tables. Hashes can collide, so a table must also compare the keys. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "base/slice.h"

static inline uint64_t hash_slice(struct slice text)
{
    return XXH3_64bits(text.data, text.len);
}

static inline uint64_t hash_number(uint64_t number)
{
    return XXH3_64bits(&number, sizeof(number));
}

/* A weaker and faster hash, for the slot of a cache in which a collision only costs a miss. */
static inline size_t hash_to_bits(uint64_t number, unsigned bits)
{
    return number * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}
