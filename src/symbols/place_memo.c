#include "symbols/place_memo.h"

#include <stdatomic.h>

#include "base/hash.h"
#include "base/mapped.h"
#include "base/threshold.h"

#define SLOT_BITS THRESHOLD(18, 4)
#define SLOTS_TRIED 4
#define BEING_WRITTEN UINT64_MAX

/* Written once. The rest may be read by whoever has seen its tag. */
struct slot {
    _Atomic uint64_t tag; /* 0 while it is empty */
    uint64_t place, value;
};

struct place_memo {
    struct slot slots[(1 << SLOT_BITS) + SLOTS_TRIED];
};

struct place_memo *place_memo_create(void)
{
    return mapped_resize(NULL, 0, sizeof(struct place_memo));
}

void place_memo_destroy(struct place_memo *memo)
{
    if (memo)
        mapped_resize(memo, sizeof(*memo), 0);
}

static uint64_t tag_of(struct place_key key)
{
    return (uint64_t)key.fact << 32 | key.image;
}

static size_t first_slot(struct place_key key)
{
    return hash_to_bits(key.place + (tag_of(key) << 28), SLOT_BITS);
}

bool place_memo_find(const struct place_memo *memo, struct place_key key, uint64_t *value)
{
    for (size_t i = 0; memo && i < SLOTS_TRIED; i++) {
        const struct slot *slot = &memo->slots[first_slot(key) + i];
        uint64_t tag = atomic_load_explicit(&slot->tag, memory_order_acquire);

        if (!tag)
            break;
        if (tag == tag_of(key) && slot->place == key.place) {
            *value = slot->value;
            return true;
        }
    }
    return false;
}

void place_memo_add(struct place_memo *memo, struct place_key key, uint64_t value)
{
    for (size_t i = 0; memo && i < SLOTS_TRIED; i++) {
        struct slot *slot = &memo->slots[first_slot(key) + i];
        uint64_t empty = 0;

        if (atomic_load_explicit(&slot->tag, memory_order_relaxed) ||
            !atomic_compare_exchange_strong(&slot->tag, &empty, BEING_WRITTEN))
            continue;
        slot->place = key.place;
        slot->value = value;
        atomic_store_explicit(&slot->tag, tag_of(key), memory_order_release);
        return;
    }
}

void place_memo_prefetch(const struct place_memo *memo, struct place_key key)
{
    if (memo)
        __builtin_prefetch(&memo->slots[first_slot(key)]);
}
