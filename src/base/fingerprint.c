#include "base/fingerprint.h"

#include <sys/auxv.h>

#include "base/hash.h"

#define RANDOM_BYTES 16

void fingerprint_key_init(struct fingerprint_key *key)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives every process random bytes there */
    const void *random = (const void *)getauxval(AT_RANDOM);
    uint64_t count = 0;

    for (size_t step = 0; step < ARRAY_LEN(key->steps); step++) {
        for (size_t i = 0; i < ARRAY_LEN(key->steps[0]); i++)
            key->steps[step][i] = XXH3_128bits_withSeed(random, RANDOM_BYTES, hash_number(count++)).high64;
    }
    key->scrambling = XXH3_128bits_withSeed(random, RANDOM_BYTES, hash_number(count)).high64;
}

static fingerprint add_steps(fingerprint sum, const struct fingerprint_key *key, const char *bytes,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        sum += fingerprint_step(key->steps[i], bytes + i * FINGERPRINT_STEP, FINGERPRINT_STEP);
    return sum;
}

static __attribute__((noinline)) fingerprint scramble(const struct fingerprint_key *key, fingerprint sum)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(&sum, sizeof(sum), key->scrambling);

    return (fingerprint)hash.high64 << 64 | hash.low64;
}

fingerprint fingerprint_of(const struct fingerprint_key *key, struct slice text, uint32_t variant)
{
    fingerprint sum = fingerprint_start(text, variant);

    if (text.len < FINGERPRINT_STEP) {
        char padded[FINGERPRINT_STEP] = { 0 };

        if (text.len)
            memcpy(padded, text.data, text.len);
        return add_steps(sum, key, padded, 1);
    }
    for (; UNLIKELY(text.len > sizeof(key->steps)); text = slice_skip(text, sizeof(key->steps)))
        sum = scramble(key, add_steps(sum, key, text.data, ARRAY_LEN(key->steps)));

    /* The last step ends with the text, and so overlaps the one before. */
    size_t steps = (text.len - 1) / FINGERPRINT_STEP;
    return add_steps(sum, key, text.data, steps) +
           fingerprint_step(key->steps[steps], slice_end(text) - FINGERPRINT_STEP, FINGERPRINT_STEP);
}
