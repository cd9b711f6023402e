/* A long-running program repeats the same callers, address for address. This cache maps the fingerprint of
 * those lines to their frames, and to the node at which they last ended. Each worker has its own, which
 * outlives its trees and inputs.
 *
 * If the cache fills up with few hits, it costs more than it saves, and is switched off for a while. */
#pragma once

#include "profile/fingerprint_cache.h"
#include "profile/stack_tree.h"

/* Where some lines of a call chain lead, from the root. */
struct known_callers {
    uint32_t node, depth;
    uint32_t lines;
};

struct caller_cache {
    struct fingerprint_cache entries;
    size_t hits; /* since the cache was last emptied */
    size_t rest; /* samples until it is switched on again */
};

void caller_cache_init(struct caller_cache *cache, size_t budget);
void caller_cache_deinit(struct caller_cache *cache);

/* Whether to look up a sample's callers. Call it once for each. */
static inline bool caller_cache_is_of_use(struct caller_cache *cache, struct slice callers)
{
    if (!cache->rest)
        return callers.len >= 128;
    cache->rest--;
    return false;
}

/* If the callers are known, finds or adds their nodes below `root`. */
bool caller_cache_find(struct caller_cache *cache, fingerprint print, struct stack_tree *tree, uint32_t root,
                       struct known_callers *callers);
void caller_cache_add(struct caller_cache *cache, fingerprint print, const struct stack_tree *tree,
                      struct known_callers callers);
