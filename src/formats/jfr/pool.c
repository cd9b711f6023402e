#include "formats/jfr/pool.h"

#include <string.h>

void jfr_pool_deinit(struct jfr_pool *pool)
{
    vector_deinit(&pool->entries);
    vector_deinit(&pool->buckets);
}

void jfr_pool_clear(struct jfr_pool *pool)
{
    pool->entries.len = pool->buckets.len = 0;
}

void jfr_pool_build(struct jfr_pool *pool)
{
    struct jfr_entry *entries = pool->entries.items;
    unsigned shift = (unsigned)__builtin_clzll(pool->entries.len | 1);
    size_t count = (size_t)1 << (64 - shift);

    vector_reserve(&pool->buckets, count);
    memset(pool->buckets.items, 0xff, count * sizeof(*pool->buckets.items));
    for (uint32_t i = (uint32_t)pool->entries.len; i-- > 0;) {
        uint32_t *first = &pool->buckets.items[jfr_spread(entries[i].key) >> shift];

        /* The JVM may write a constant again at each flush, which must not lengthen the bucket. */
        bool repeats = *first != JFR_NO_ENTRY && entries[*first].key == entries[i].key;
        entries[i].next = repeats ? entries[*first].next : *first;
        *first = i;
    }
    pool->buckets.len = count;
    pool->shift = shift;
}
