/* A program that runs for long comes back to the same callers, address for address. This remembers where in
 * the tree their lines lead, by their whole text. One per worker.
 *
 * Copying text that never comes back is wasted, so what is added has to be earned by what is found. */
#pragma once

#include "base/slice.h"
#include "base/vector.h"

/* Where a line of a call chain leads. */
struct chain_step {
    uint32_t len_to_finish; /* from the line's start to the chain's end */
    uint32_t node, depth;
};

typedef VECTOR(struct chain_step) step_vector;

struct caller_key {
    struct slice text;
    uint32_t root;
    bool is_java;
    uint32_t hash;
};

struct caller_cache {
    struct caller_slot *slots;
    id_vector entries;
    size_t budget, credit; /* in bytes */
};

void caller_cache_init(struct caller_cache *cache, size_t budget);
void caller_cache_deinit(struct caller_cache *cache);
void caller_cache_clear(struct caller_cache *cache);

/* Less text is quicker to read again. */
#define CALLER_TEXT_MIN 128

struct caller_key caller_key_make(struct slice text, uint32_t root, bool is_java);

/* Sets `steps`, root first, if the key is known. */
bool caller_cache_find(struct caller_cache *cache, struct caller_key key, step_vector *steps);
/* May decline. */
void caller_cache_offer(struct caller_cache *cache, struct caller_key key, const struct chain_step *steps,
                        size_t len);
