/* The constants of one type, by their keys. Most pools are never looked into, so adding only makes a list,
 * and the first lookup builds a table of the right size. Zero is empty. */
#pragma once

#include "base/vector.h"

#define JFR_NO_ENTRY UINT32_MAX

struct jfr_entry {
    uint64_t key;
    uint32_t offset; /* of its value, among the loaded constants */
    uint32_t next;   /* in its bucket */
};

struct jfr_pool {
    VECTOR(struct jfr_entry) entries;
    id_vector buckets; /* empty until the first lookup */
    unsigned shift;
};

void jfr_pool_deinit(struct jfr_pool *pool);
void jfr_pool_clear(struct jfr_pool *pool);

/* Only before the first lookup. */
static inline void jfr_pool_add(struct jfr_pool *pool, uint64_t key, uint32_t offset)
{
    vector_push(&pool->entries, (struct jfr_entry){ key, offset });
}

void jfr_pool_build(struct jfr_pool *pool);

/* The top bits are the hash. Keys mostly count up, and this spreads those more evenly than chance would. */
static inline uint64_t jfr_spread(uint64_t key)
{
    return key * 0x9e3779b97f4a7c15;
}

/* The index of the first entry with the key, which is the one that the JDK takes; or JFR_NO_ENTRY. */
static inline uint32_t jfr_pool_find(struct jfr_pool *pool, uint64_t key)
{
    if (UNLIKELY(!pool->buckets.len))
        jfr_pool_build(pool);

    uint32_t index = pool->buckets.items[jfr_spread(key) >> pool->shift];
    while (index != JFR_NO_ENTRY && pool->entries.items[index].key != key)
        index = pool->entries.items[index].next;
    return index;
}
