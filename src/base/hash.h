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
