#include "profile/frame_cache.h"

#include "base/threshold.h"

#define FIRST_SLOTS THRESHOLD(1024, 8)

void frame_cache_init(struct frame_cache *cache, size_t budget)
{
    *cache = (struct frame_cache){
        .slots = memory_zeroed(FIRST_SLOTS, sizeof(*cache->slots)),
        .mask = FIRST_SLOTS - 1,
        .budget = budget,
    };
}

void frame_cache_deinit(struct frame_cache *cache)
{
    free(cache->slots);
    vector_deinit(&cache->lists);
}

static void insert_slot(struct frame_cache *cache, struct frame_slot slot)
{
    size_t i = slot.hash & cache->mask;

    while (cache->slots[i].place)
        i = (i + 1) & cache->mask;
    cache->slots[i] = slot;
}

static void grow(struct frame_cache *cache)
{
    struct frame_slot *old = cache->slots;
    size_t old_count = cache->mask + 1;

    cache->slots = memory_zeroed(old_count * 2, sizeof(*old));
    cache->mask = old_count * 2 - 1;
    for (size_t i = 0; i < old_count; i++) {
        if (old[i].place)
            insert_slot(cache, old[i]);
    }
    free(old);
}

static void make_room(struct frame_cache *cache)
{
    size_t slot_bytes = (cache->mask + 1) * sizeof(*cache->slots);

    if (cache->len > FIRST_SLOTS / 4 && cache->lists.len * sizeof(uint32_t) + slot_bytes > cache->budget) {
        memset(cache->slots, 0, slot_bytes);
        cache->len = cache->lists.len = 0;
    } else if (cache->len * 2 > cache->mask) {
        grow(cache);
    }
}

const struct frame_list *frame_cache_add(struct frame_cache *cache, struct frame_key key, const uint32_t *ids,
                                         size_t len)
{
    make_room(cache);

    size_t place = cache->lists.len;
    size_t words = sizeof(struct frame_list) / sizeof(*ids) + len + (key.text.len + 3) / sizeof(*ids);
    vector_reserve(&cache->lists, place + words);
    cache->lists.len += words;

    struct frame_list *list = (void *)&cache->lists.items[place];
    *list = (struct frame_list){ (uint32_t)key.text.len, key.variant, (uint32_t)len };
    if (len)
        memcpy(list->ids, ids, len * sizeof(*ids));
    if (key.text.len)
        memcpy(&list->ids[len], key.text.data, key.text.len);
    insert_slot(cache, (struct frame_slot){ key.hash, (uint32_t)place + 1 });
    cache->len++;
    return list;
}
