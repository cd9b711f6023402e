/* A long-running program repeats the same callers, address for address. This cache maps the text of those
 * caller lines to their nodes in the stack tree. Each worker has its own.
 *
 * If the cache fills up with few hits, it costs more than it saves, and is switched off for a while. */
#pragma once

#include "base/slice.h"
#include "base/vector.h"

/* The tree node that a call chain has reached at one of its lines. */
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
    size_t budget;
    size_t found; /* bytes of hits since the cache was last emptied */
    size_t rest;  /* bytes of input until the cache is switched on again */
};

void caller_cache_init(struct caller_cache *cache, size_t budget);
void caller_cache_deinit(struct caller_cache *cache);
void caller_cache_clear(struct caller_cache *cache);

/* Whether a lookup is worth its cost, if a hit would save parsing `unread` bytes. */
static inline bool caller_cache_is_of_use(struct caller_cache *cache, size_t unread)
{
    cache->rest -= MIN_OF(unread, cache->rest);
    return !cache->rest && unread >= 128;
}

struct caller_key caller_key_make(struct slice text, uint32_t root, bool is_java);

/* Sets `steps`, root first, if the key is known. */
bool caller_cache_find(struct caller_cache *cache, struct caller_key key, step_vector *steps);
void caller_cache_add(struct caller_cache *cache, struct caller_key key, const struct chain_step *steps,
                      size_t len);
