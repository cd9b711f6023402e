/* A program that runs for long comes back to the same callers, address for address. This remembers where in
 * the tree their lines lead, by their whole text. One per worker.
 *
 * If it fills up before much has come back, it costs more than it saves, and so rests for a while. */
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
    size_t budget;
    size_t found; /* bytes, since it was empty */
    size_t rest;  /* bytes that are still to pass it by */
};

void caller_cache_init(struct caller_cache *cache, size_t budget);
void caller_cache_deinit(struct caller_cache *cache);
void caller_cache_clear(struct caller_cache *cache);

/* Whether to look for callers of which so many bytes would otherwise be read line by line. */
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
