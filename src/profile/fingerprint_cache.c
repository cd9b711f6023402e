#include "profile/fingerprint_cache.h"

#include "base/mapped.h"

#define FIRST_SLOTS THRESHOLD(512, 8)

static void set_slots(struct fingerprint_cache *cache, size_t count)
{
    cache->slots = mapped_resize(NULL, 0, count * sizeof(*cache->slots));
    cache->mask = count - 1;
    /* Write the new pages now: one that is read first faults twice. */
    explicit_bzero(cache->slots, count * sizeof(*cache->slots));
}

static size_t slot_bytes(const struct fingerprint_cache *cache)
{
    return (cache->mask + 1) * sizeof(*cache->slots);
}

void fingerprint_cache_init(struct fingerprint_cache *cache, size_t budget)
{
    *cache = (struct fingerprint_cache){ .budget = budget };
    set_slots(cache, FIRST_SLOTS);
}

void fingerprint_cache_deinit(struct fingerprint_cache *cache)
{
    mapped_resize(cache->slots, slot_bytes(cache), 0);
    mapped_vector_deinit(&cache->lists);
}

void fingerprint_cache_clear(struct fingerprint_cache *cache)
{
    memset(cache->slots, 0, slot_bytes(cache));
    cache->len = cache->lists.len = 0;
}

/* With most slots empty, a search mostly ends at its first. */
static bool is_crowded(const struct fingerprint_cache *cache)
{
    return cache->len * 3 > cache->mask;
}

bool fingerprint_cache_is_full(const struct fingerprint_cache *cache, size_t len)
{
    size_t list_bytes = (cache->lists.len + (len > 1 ? len : 0)) * sizeof(*cache->lists.items);

    return cache->len > FIRST_SLOTS / 4 &&
           slot_bytes(cache) * (is_crowded(cache) ? 2 : 1) + list_bytes > cache->budget;
}

static void insert(struct fingerprint_cache *cache, struct fingerprint_slot slot)
{
    size_t i = fingerprint_cache_home(cache, slot.print);

    while (cache->slots[i].len_plus_1)
        i = (i + 1) & cache->mask;
    cache->slots[i] = slot;
}

static void grow(struct fingerprint_cache *cache)
{
    struct fingerprint_cache old = *cache;

    set_slots(cache, (old.mask + 1) * 2);
    for (size_t i = 0; i <= old.mask; i++) {
        if (old.slots[i].len_plus_1)
            insert(cache, old.slots[i]);
    }
    mapped_resize(old.slots, slot_bytes(&old), 0);
}

struct cached_ids fingerprint_cache_add(struct fingerprint_cache *cache, fingerprint print, size_t len)
{
    if (fingerprint_cache_is_full(cache, len))
        fingerprint_cache_clear(cache);
    else if (is_crowded(cache))
        grow(cache);
    insert(cache, (struct fingerprint_slot){ print, (uint32_t)len + 1, (uint32_t)cache->lists.len });
    cache->len++;
    if (len > 1) {
        mapped_vector_reserve(&cache->lists, cache->lists.len + len);
        cache->lists.len += len;
    }
    return fingerprint_cache_find(cache, print);
}
