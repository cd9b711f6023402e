/* A hash of 128 bits that may stand in for its text, which then need not be kept or compared.
 *
 * It is the NH function of UMAC (RFC 4418) on 64-bit words: the sum of (a + k) * (b + l) over the pairs of
 * words a, b of the text and k, l of a key. The key is drawn at random in every run, so no input has a better
 * chance of a collision than any other: at most 1 in 2^63 for two texts no longer than the key. A longer text
 * is taken in pieces, and the sum is scrambled between them. */
#pragma once

#include "base/slice.h"
#include "base/threshold.h"

/* Text is taken in steps of this many bytes. Most names fit into one, and so take no branch. */
#define FINGERPRINT_STEP 48

typedef unsigned __int128 fingerprint;

struct fingerprint_key {
    uint64_t steps[THRESHOLD(128, 2)][FINGERPRINT_STEP / sizeof(uint64_t)];
    uint64_t scrambling;
};

void fingerprint_key_init(struct fingerprint_key *key);

/* `variant` is whatever else tells two texts apart. Reads only the text. */
fingerprint fingerprint_of(const struct fingerprint_key *key, struct slice text, uint32_t variant);

static ALWAYS_INLINE uint64_t fingerprint_word(const char *bytes, size_t index)
{
    uint64_t word;

    memcpy(&word, bytes + index * sizeof(word), sizeof(word));
    return word;
}

static ALWAYS_INLINE fingerprint fingerprint_start(struct slice text, uint32_t variant)
{
    return (fingerprint)variant << 64 | text.len;
}

/* One step, in which the bytes after the first `len` count as zeros. */
static ALWAYS_INLINE fingerprint fingerprint_step(const uint64_t *key, const char *bytes, size_t len)
{
    static const int64_t masks[2 * FINGERPRINT_STEP / sizeof(int64_t)] = { -1, -1, -1, -1, -1, -1 };
    const char *mask = (const char *)masks + FINGERPRINT_STEP - len;
    fingerprint sum = 0;

    for (size_t i = 0; i < FINGERPRINT_STEP / sizeof(*key); i += 2)
        sum += (fingerprint)((fingerprint_word(bytes, i) & fingerprint_word(mask, i)) + key[i]) *
               ((fingerprint_word(bytes, i + 1) & fingerprint_word(mask, i + 1)) + key[i + 1]);
    return sum;
}

/* The same as fingerprint_of(), and quicker for a short text. May read on past the text, up to `limit`. */
static ALWAYS_INLINE fingerprint fingerprint_of_part(const struct fingerprint_key *key, struct slice text,
                                                     uint32_t variant, const char *limit)
{
    if (text.len > FINGERPRINT_STEP || limit - text.data < FINGERPRINT_STEP)
        return fingerprint_of(key, text, variant);
    return fingerprint_start(text, variant) + fingerprint_step(key->steps[0], text.data, text.len);
}
