#include "profile/name_table.h"

#include <pthread.h>
#include <stdatomic.h>

#include "base/arena.h"
#include "base/hash.h"
#include "base/macros.h"
#include "base/memory.h"
#include "base/threshold.h"

#define SHARD_COUNT THRESHOLD(64, 2)
#define HASH_BITS 30
#define PAGE_BITS 16
#define PAGE_LEN (1U << PAGE_BITS)
/* An entry, and its slot in an index that has just doubled. */
#define ID_MEMORY 64

struct entry {
    const char *data;
    uint32_t len;
    unsigned type : 2; /* enum id_type */
    unsigned hash : HASH_BITS;
};

struct shard {
    pthread_mutex_t lock; /* guards the rest of the shard */
    uint32_t *slots;      /* ids, by hash */
    size_t len, slot_count;
    struct arena bytes;
};

struct name_table {
    struct shard shards[SHARD_COUNT];
    _Atomic uint32_t count;
    atomic_size_t bytes;
    uint64_t serial;
    /* Pages never move, so a name is read without a lock. */
    _Atomic(struct entry *) pages[1U << (32 - PAGE_BITS)];
};

static struct entry *place_of(struct name_table *table, uint32_t id)
{
    _Atomic(struct entry *) *entry = &table->pages[id >> PAGE_BITS];
    struct entry *page = *entry;

    if (!page) {
        struct entry *fresh = memory_resize(NULL, PAGE_LEN, sizeof(*fresh));

        if (atomic_compare_exchange_strong(entry, &page, fresh))
            page = fresh;
        else
            free(fresh);
    }
    return &page[id % PAGE_LEN];
}

struct name_table *name_table_create(void)
{
    static _Atomic uint64_t tables;
    struct name_table *table = memory_new(struct name_table);

    table->serial = ++tables;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        pthread_mutex_init(&table->shards[i].lock, NULL);
    *place_of(table, table->count++) = (struct entry){ "", 0, ID_NAME };
    return table;
}

void name_table_destroy(struct name_table *table)
{
    if (!table)
        return;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        pthread_mutex_destroy(&table->shards[i].lock);
        free(table->shards[i].slots);
        arena_deinit(&table->shards[i].bytes);
    }
    for (size_t i = 0; i < ARRAY_LEN(table->pages) && table->pages[i]; i++)
        free(table->pages[i]);
    free(table);
}

static inline struct entry entry_of(const struct name_table *table, uint32_t id)
{
    const struct entry *page = table->pages[id >> PAGE_BITS];

    return page[id % PAGE_LEN];
}

static void grow_slots(const struct name_table *table, struct shard *shard)
{
    size_t count = MAX_OF(shard->slot_count * 2, THRESHOLD(16, 4));
    uint32_t *slots = memory_zeroed(count, sizeof(*slots));

    for (size_t i = 0; i < shard->slot_count; i++) {
        if (!shard->slots[i])
            continue;

        size_t index = entry_of(table, shard->slots[i]).hash & (count - 1);
        while (slots[index])
            index = (index + 1) & (count - 1);
        slots[index] = shard->slots[i];
    }
    free(shard->slots);
    shard->slots = slots;
    shard->slot_count = count;
}

/* That of the bytes, or else an empty one. */
static uint32_t *find_slot(const struct name_table *table, const struct shard *shard, enum id_type type,
                           struct slice bytes, uint32_t hash)
{
    size_t mask = shard->slot_count - 1, index = hash & mask;

    for (; shard->slots[index]; index = (index + 1) & mask) {
        struct entry entry = entry_of(table, shard->slots[index]);

        if (entry.hash == hash && entry.type == type &&
            slice_equal((struct slice){ entry.data, entry.len }, bytes))
            break;
    }
    return &shard->slots[index];
}

static uint32_t intern(struct name_table *table, enum id_type type, struct slice bytes)
{
    uint64_t key = hash_slice(bytes);
    struct shard *shard = &table->shards[key % SHARD_COUNT];
    uint32_t hash = (uint32_t)(key >> (64 - HASH_BITS));

    pthread_mutex_lock(&shard->lock);
    if (shard->len * 2 >= shard->slot_count)
        grow_slots(table, shard);

    uint32_t *slot = find_slot(table, shard, type, bytes, hash), id = *slot;
    if (!id) {
        id = table->count++;
        if (id == UINT32_MAX || bytes.len > UINT32_MAX)
            memory_exhausted();
        *place_of(table, id) =
            (struct entry){ arena_copy(&shard->bytes, bytes).data, (uint32_t)bytes.len, type, hash };
        *slot = id;
        shard->len++;
        table->bytes += bytes.len;
    }
    pthread_mutex_unlock(&shard->lock);
    return id;
}

uint32_t name_table_intern(struct name_table *table, struct slice name)
{
    return name.len ? intern(table, ID_NAME, name) : NAME_NONE;
}

struct slice name_table_get(const struct name_table *table, uint32_t id)
{
    struct entry entry = entry_of(table, id);

    if (UNLIKELY(entry.type != ID_NAME)) {
        id = NAME_NONE;
        if (entry.type == ID_FRAME)
            memcpy(&id, entry.data, sizeof(id));
        entry = entry_of(table, id);
    }
    return (struct slice){ entry.data, entry.len };
}

enum id_type name_table_type(const struct name_table *table, uint32_t id)
{
    return entry_of(table, id).type;
}

/* Most bytes of a frame are 0, and there may be a frame for each address. So it is stored as the id of its
 * name, a bit for each further byte, and those that are not 0. */
struct packed_frame {
    uint32_t name;
    unsigned char is_set[7], bytes[7 * 8];
};

uint32_t name_table_intern_record(struct name_table *table, enum id_type type, const void *record,
                                  size_t size)
{
    if (type != ID_FRAME)
        return intern(table, type, (struct slice){ record, size });

    struct packed_frame packed = { 0 };
    const unsigned char *rest = (const unsigned char *)record + sizeof(packed.name);
    size_t len = 0;
    uint64_t is_set = 0;

    memcpy(&packed, record, sizeof(packed.name));
    for (size_t i = 0; i + sizeof(packed.name) < size; i++) {
        packed.bytes[len] = rest[i];
        is_set |= (uint64_t)(rest[i] != 0) << i;
        len += rest[i] != 0;
    }
    for (size_t i = 0; i < sizeof(packed.is_set); i++)
        packed.is_set[i] = (unsigned char)(is_set >> 8 * i);
    return intern(table, type,
                  (struct slice){ (const char *)&packed, offsetof(struct packed_frame, bytes) + len });
}

void name_table_get_record(const struct name_table *table, uint32_t id, void *record, size_t size)
{
    struct entry entry = entry_of(table, id);

    if (entry.type != ID_FRAME) {
        memcpy(record, entry.data, size);
        return;
    }

    const unsigned char *bits = (const unsigned char *)entry.data + offsetof(struct packed_frame, is_set);
    const char *next = entry.data + offsetof(struct packed_frame, bytes);
    uint64_t is_set = 0;

    for (size_t i = 0; bits + i < (const unsigned char *)next; i++)
        is_set |= (uint64_t)bits[i] << 8 * i;
    memset(record, 0, size);
    memcpy(record, entry.data, sizeof(uint32_t));
    for (; is_set; is_set &= is_set - 1)
        ((char *)record)[sizeof(uint32_t) + (size_t)__builtin_ctzll(is_set)] = *next++;
}

uint32_t name_table_count(const struct name_table *table)
{
    return table->count;
}

size_t name_table_memory(const struct name_table *table)
{
    return (size_t)table->count * ID_MEMORY + table->bytes;
}

uint64_t name_table_serial(const struct name_table *table)
{
    return table->serial;
}
