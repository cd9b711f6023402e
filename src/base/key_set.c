#include "base/key_set.h"

#include "base/hash.h"
#include "base/mapped.h"
#include "base/threshold.h"

void key_set_trim(struct key_set *set)
{
    set->slots = mapped_resize(set->slots, set->slot_count * sizeof(*set->slots), 0);
    set->slot_count = 0;
}

void key_set_deinit(struct key_set *set)
{
    key_set_trim(set);
    mapped_vector_deinit(&set->bytes);
    mapped_vector_deinit(&set->ends);
}

static bool is_crowded(const struct key_set *set)
{
    return set->ends.len * 3 >= set->slot_count * 2;
}

static void grow(struct key_set *set)
{
    key_set_trim(set);
    for (set->slot_count = THRESHOLD(1024, 4); is_crowded(set);)
        set->slot_count *= 2;
    set->slots = mapped_resize(NULL, 0, set->slot_count * sizeof(*set->slots));
    for (uint32_t number = 0; number < set->ends.len; number++) {
        size_t index = hash_slice(key_set_get(set, number)) & (set->slot_count - 1);

        while (set->slots[index])
            index = (index + 1) & (set->slot_count - 1);
        set->slots[index] = number + 1;
    }
}

uint32_t key_set_intern(struct key_set *set, struct slice key)
{
    if (UNLIKELY(is_crowded(set)))
        grow(set);

    size_t index = hash_slice(key) & (set->slot_count - 1);
    for (; set->slots[index]; index = (index + 1) & (set->slot_count - 1)) {
        if (slice_equal(key_set_get(set, set->slots[index] - 1), key))
            return set->slots[index] - 1;
    }
    if (key.len >= UINT32_MAX - set->bytes.len)
        memory_exhausted();
    mapped_vector_reserve(&set->bytes, set->bytes.len + key.len + 1);
    if (key.len)
        memcpy(set->bytes.items + set->bytes.len, key.data, key.len);
    set->bytes.len += key.len;
    mapped_vector_push(&set->ends, (uint32_t)set->bytes.len);
    set->slots[index] = (uint32_t)set->ends.len;
    return set->slots[index] - 1;
}
