/* A cache for events and frames, which mostly repeat byte for byte and then need no decoding. Each slot holds
 * the last key that was hashed to it. Zero is empty. */
#pragma once

#include <string.h>

#include "base/threshold.h"
#include "formats/jfr/pool.h"

#define JFR_REPEAT_BITS THRESHOLD(14, 3)

/* Up to eight bytes, and a tag that tells what they are and how many. A tag is never 0. */
struct jfr_repeat {
    uint64_t bytes;
    uint32_t tag;
    uint32_t value;
};

struct jfr_repeats {
    struct jfr_repeat slots[1 << JFR_REPEAT_BITS];
};

/* Eight bytes must be readable, and `len` be 1 to 8. */
static inline struct jfr_repeat jfr_repeat_key(const char *bytes, size_t len, uint32_t what)
{
    struct jfr_repeat key = { .tag = what << 4 | (uint32_t)len };

    memcpy(&key.bytes, bytes, sizeof(key.bytes));
    key.bytes &= UINT64_MAX >> (64 - 8 * len);
    return key;
}

static inline struct jfr_repeat *jfr_repeat_slot(struct jfr_repeats *repeats, struct jfr_repeat key)
{
    return &repeats->slots[jfr_spread(key.bytes ^ (uint64_t)key.tag << 40) >> (64 - JFR_REPEAT_BITS)];
}

static inline bool jfr_repeat_is(const struct jfr_repeat *slot, struct jfr_repeat key)
{
    return slot->bytes == key.bytes && slot->tag == key.tag;
}
