/* Remembers which frames a piece of input text stands for, so that it is tidied once. One per worker;
 * takes no locks. When it reaches its budget it forgets everything and starts again. */
#pragma once

#include "base/hash.h"
#include "base/vector.h"

struct frame_key {
    struct slice text;
    uint32_t variant; /* whatever else the result depends on */
    uint32_t hash;
};

/* Name ids, caller first, followed in memory by the key's text. */
struct frame_list {
    uint32_t text_len, variant, len;
    uint32_t ids[];
};

struct frame_slot {
    uint32_t hash;
    uint32_t place; /* in `lists`, plus 1; 0 in an empty slot */
};

struct frame_cache {
    struct frame_slot *slots;
    size_t mask, len, budget;
    id_vector lists;
};

void frame_cache_init(struct frame_cache *cache, size_t budget);
void frame_cache_deinit(struct frame_cache *cache);

/* The result, like that of frame_cache_find(), is valid until the next frame_cache_add(). */
const struct frame_list *frame_cache_add(struct frame_cache *cache, struct frame_key key, const uint32_t *ids,
                                         size_t len);

static inline struct frame_key frame_key_make(struct slice text, uint32_t variant)
{
    return (struct frame_key){ text, variant, (uint32_t)hash_slice(text) + variant };
}

static inline void frame_cache_prefetch(const struct frame_cache *cache, struct frame_key key)
{
    __builtin_prefetch(&cache->slots[key.hash & cache->mask]);
}

/* The second step of prefetching, once the slot is in the CPU's cache. */
static inline void frame_cache_prefetch_list(const struct frame_cache *cache, struct frame_key key)
{
    uintptr_t list =
        (uintptr_t)cache->lists.items + cache->slots[key.hash & cache->mask].place * sizeof(uint32_t);

    /* NOLINTBEGIN(performance-no-int-to-ptr): the slot may be empty, and the address then outside the array
     */
    __builtin_prefetch((const void *)list);
    __builtin_prefetch((const void *)(list + key.text.len + sizeof(struct frame_list)));
    /* NOLINTEND(performance-no-int-to-ptr) */
}

static inline const struct frame_list *frame_cache_find(const struct frame_cache *cache, struct frame_key key)
{
    for (size_t i = key.hash & cache->mask; cache->slots[i].place; i = (i + 1) & cache->mask) {
        if (cache->slots[i].hash != key.hash)
            continue;

        const struct frame_list *list = (const void *)&cache->lists.items[cache->slots[i].place - 1];
        struct slice text = { (const char *)&list->ids[list->len], list->text_len };
        if (LIKELY(list->variant == key.variant && slice_equal(text, key.text)))
            return list;
    }
    return NULL;
}
