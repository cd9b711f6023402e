/* Maps the fingerprint of a text to a list of ids. Unlike a frame_cache it keeps no text, so it is far
 * smaller, and a list of one id is found in one access to memory. Takes no locks. */
#pragma once

#include "base/fingerprint.h"
#include "base/vector.h"

struct __attribute__((packed, aligned(8))) fingerprint_slot {
    fingerprint print;
    uint32_t len_plus_1; /* 0 in an empty slot */
    uint32_t id;         /* the only one, or else the place of the first in `lists` */
};

struct fingerprint_cache {
    struct fingerprint_slot *slots;
    size_t mask, len, budget;
    id_vector lists;
};

/* Valid until the cache is next changed. */
struct cached_ids {
    uint32_t *ids; /* NULL if there is no such list */
    uint32_t len;
};

void fingerprint_cache_init(struct fingerprint_cache *cache, size_t budget);
void fingerprint_cache_deinit(struct fingerprint_cache *cache);
void fingerprint_cache_clear(struct fingerprint_cache *cache);

/* Whether one more list of that length would pass the budget. */
bool fingerprint_cache_is_full(const struct fingerprint_cache *cache, size_t len);

/* Makes room for the list of a new fingerprint, for the caller to fill. A full cache is cleared first. */
struct cached_ids fingerprint_cache_add(struct fingerprint_cache *cache, fingerprint print, size_t len);

static inline size_t fingerprint_cache_home(const struct fingerprint_cache *cache, fingerprint print)
{
    return (size_t)(((uint64_t)print ^ (uint64_t)(print >> 64)) >> 24) & cache->mask;
}

static inline void fingerprint_cache_prefetch(const struct fingerprint_cache *cache, fingerprint print)
{
    __builtin_prefetch(&cache->slots[fingerprint_cache_home(cache, print)]);
}

static inline struct cached_ids fingerprint_cache_find(const struct fingerprint_cache *cache,
                                                       fingerprint print)
{
    for (size_t i = fingerprint_cache_home(cache, print);; i = (i + 1) & cache->mask) {
        struct fingerprint_slot *slot = &cache->slots[i];
        uint32_t len = slot->len_plus_1 - 1;

        if (!slot->len_plus_1)
            return (struct cached_ids){ 0 };
        if (LIKELY(slot->print == print))
            return (struct cached_ids){ len <= 1 ? &slot->id : &cache->lists.items[slot->id], len };
    }
}
