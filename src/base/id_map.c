#include "base/id_map.h"

#include "base/hash.h"
#include "base/mapped.h"
#include "base/threshold.h"

struct __attribute__((packed, aligned(4))) id_map_slot {
    uint64_t key;
    uint32_t id;
};

void id_map_deinit(struct id_map *map)
{
    mapped_resize(map->slots, map->capacity * sizeof(*map->slots), 0);
    *map = (struct id_map){ 0 };
}

void id_map_clear(struct id_map *map)
{
    if (map->len)
        memset(map->slots, 0, map->capacity * sizeof(*map->slots));
    map->len = 0;
}

static inline struct id_map_slot *find_slot(const struct id_map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t index = hash_number(key) & mask;

    while (map->slots[index].id && map->slots[index].key != key)
        index = (index + 1) & mask;
    return &map->slots[index];
}

static void grow(struct id_map *map)
{
    struct id_map old = *map;
    size_t capacity = MAX_OF(old.capacity * 2, THRESHOLD(16, 4));

    /* Atomic for id_map_prefetch(). */
    __atomic_store_n(&map->capacity, capacity, __ATOMIC_RELAXED);
    __atomic_store_n(&map->slots, mapped_resize(NULL, 0, capacity * sizeof(*map->slots)), __ATOMIC_RELAXED);
    /* Write the new pages now: one that is read first faults twice, which interrupts other threads. */
    explicit_bzero(map->slots, map->capacity * sizeof(*map->slots));
    for (size_t i = 0; i < old.capacity; i++) {
        if (old.slots[i].id)
            *find_slot(map, old.slots[i].key) = old.slots[i];
    }
    id_map_deinit(&old);
}

void id_map_prefetch(const struct id_map *map, uint64_t key)
{
    uintptr_t slots = (uintptr_t)__atomic_load_n(&map->slots, __ATOMIC_RELAXED);
    size_t index = hash_number(key) & (__atomic_load_n(&map->capacity, __ATOMIC_RELAXED) - 1);

    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the map may be growing, and the address outside it */
    __builtin_prefetch((const void *)(slots + index * sizeof(*map->slots)));
}

uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->len ? find_slot(map, key)->id : 0;
}

uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t new_id)
{
    if (UNLIKELY(map->len * 3 >= map->capacity * 2))
        grow(map);

    struct id_map_slot *slot = find_slot(map, key);
    if (!slot->id) {
        *slot = (struct id_map_slot){ key, new_id };
        map->len++;
    }
    return slot->id;
}
