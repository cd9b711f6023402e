/* Maps 64-bit keys to ids other than 0. A zeroed struct is an empty map. No locking. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct id_map {
    struct id_map_slot *slots;
    size_t capacity, len;
};

void id_map_deinit(struct id_map *map);
/* Forgets the keys and keeps the memory. */
void id_map_clear(struct id_map *map);

/* Starts to load the key's slot. Another thread may be adding keys meanwhile. */
void id_map_prefetch(const struct id_map *map, uint64_t key);

/* 0 if the key is absent. */
uint32_t id_map_get(const struct id_map *map, uint64_t key);

/* Returns the key's id. A key that is absent gets `new_id`. */
uint32_t id_map_intern(struct id_map *map, uint64_t key, uint32_t new_id);
