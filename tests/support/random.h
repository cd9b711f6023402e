/* Seeded, so that a failure can be repeated. */
#pragma once

#include "base/hash.h"

struct random {
    uint64_t state;
};

static inline size_t random_below(struct random *random, size_t bound)
{
    random->state = hash_number(random->state + 1);
    return random->state % bound;
}

#define random_pick(random, array) ((array)[random_below((random), sizeof(array) / sizeof((array)[0]))])
