#include "profile/name_table.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/id_map.h"
#include "base/macros.h"
#include "base/memory.h"
#include "base/threshold.h"

#define SHARD_COUNT THRESHOLD(64, 2)
#define PAGE_BITS 16
#define PAGE_LEN (1U << PAGE_BITS)

struct shard {
    pthread_mutex_t lock; /* guards the rest of the shard */
    struct id_map ids;    /* by hash; names that collide take the next free key */
    struct arena bytes;
};

struct name_table {
    struct shard shards[SHARD_COUNT];
    _Atomic uint32_t count;
    /* Pages never move, so a name is read without a lock. */
    _Atomic(struct slice *) pages[1U << (32 - PAGE_BITS)];
};

static struct slice *place_of(struct name_table *table, uint32_t id)
{
    _Atomic(struct slice *) *entry = &table->pages[id >> PAGE_BITS];
    struct slice *page = *entry;

    if (!page) {
        struct slice *fresh = memory_resize(NULL, PAGE_LEN, sizeof(*fresh));

        if (atomic_compare_exchange_strong(entry, &page, fresh))
            page = fresh;
        else
            free(fresh);
    }
    return &page[id % PAGE_LEN];
}

struct name_table *name_table_create(void)
{
    struct name_table *table = memory_new(struct name_table);

    for (size_t i = 0; i < SHARD_COUNT; i++)
        pthread_mutex_init(&table->shards[i].lock, NULL);
    *place_of(table, table->count++) = SLICE("");
    return table;
}

void name_table_destroy(struct name_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        pthread_mutex_destroy(&table->shards[i].lock);
        id_map_deinit(&table->shards[i].ids);
        arena_deinit(&table->shards[i].bytes);
    }
    for (size_t i = 0; i < ARRAY_LEN(table->pages) && table->pages[i]; i++)
        free(table->pages[i]);
    free(table);
}

uint32_t name_table_intern(struct name_table *table, struct slice name)
{
    if (!name.len)
        return NAME_NONE;

    uint64_t key = hash_slice(name);
    struct shard *shard = &table->shards[key % SHARD_COUNT];
    uint32_t id;

    pthread_mutex_lock(&shard->lock);
    while ((id = id_map_get(&shard->ids, key)) && !slice_equal(name_table_get(table, id), name))
        key++;
    if (!id) {
        id = table->count++;
        if (id == UINT32_MAX)
            memory_exhausted();
        *place_of(table, id) = arena_copy(&shard->bytes, name);
        id_map_intern(&shard->ids, key, id);
    }
    pthread_mutex_unlock(&shard->lock);
    return id;
}

struct slice name_table_get(const struct name_table *table, uint32_t id)
{
    const struct slice *page = table->pages[id >> PAGE_BITS];

    return page[id % PAGE_LEN];
}

uint32_t name_table_count(const struct name_table *table)
{
    return table->count;
}
