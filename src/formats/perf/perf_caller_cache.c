#include "formats/perf/perf_caller_cache.h"

#include "base/hash.h"
#include "base/lanes.h"
#include "base/mapped.h"
#include "base/threshold.h"

#define SLOT_COUNT THRESHOLD(16384, 8)
/* Both are multiples of the budget: the bytes of hits that keep a full cache on, and the bytes of input for
 * which it otherwise stays off. */
#define ENOUGH_FOUND 4
#define REST THRESHOLD(64, 1)

/* A newer key takes the slot of an older, so a search compares one text at most. */
struct caller_slot {
    uint32_t hash;
    uint32_t place; /* in `entries`, plus 1; 0 in an empty slot */
};

/* Followed in memory by the text. */
struct caller_entry {
    uint32_t text_len, root, is_java, step_count;
    struct chain_step steps[];
};

void caller_cache_init(struct caller_cache *cache, size_t budget)
{
    *cache =
        (struct caller_cache){ .slots = memory_zeroed(SLOT_COUNT, sizeof(*cache->slots)), .budget = budget };
}

void caller_cache_deinit(struct caller_cache *cache)
{
    free(cache->slots);
    mapped_vector_deinit(&cache->entries);
}

void caller_cache_clear(struct caller_cache *cache)
{
    if (cache->entries.len)
        memset(cache->slots, 0, SLOT_COUNT * sizeof(*cache->slots));
    cache->entries.len = cache->found = 0;
}

/* A thorough hash of all the text would cost as much as the search saves, so the text is summed first, and
 * the sum is hashed. */
struct caller_key caller_key_make(struct slice text, uint32_t root, bool is_java)
{
    typedef uint64_t word_pair __attribute__((vector_size(LANE_COUNT)));
    word_pair sums[4] = { { text.len << 32 | root } };

    for (size_t at = 0; at + sizeof(sums) <= text.len; at += sizeof(sums)) {
        for (size_t i = 0; i < ARRAY_LEN(sums); i++)
            sums[i] += (word_pair)lanes_load(text.data + at + i * LANE_COUNT);
    }
    return (struct caller_key){ text, root, is_java,
                                (uint32_t)hash_slice((struct slice){ (const char *)sums, sizeof(sums) }) };
}

bool caller_cache_find(struct caller_cache *cache, struct caller_key key, step_vector *steps)
{
    struct caller_slot slot = cache->slots[key.hash % SLOT_COUNT];

    if (!slot.place || slot.hash != key.hash)
        return false;

    const struct caller_entry *entry = (const void *)&cache->entries.items[slot.place - 1];
    struct slice text = { (const char *)&entry->steps[entry->step_count], entry->text_len };
    if (entry->root != key.root || entry->is_java != key.is_java || !slice_equal(text, key.text))
        return false;
    vector_reserve(steps, entry->step_count);
    steps->len = entry->step_count;
    memcpy(steps->items, entry->steps, steps->len * sizeof(*steps->items));
    cache->found += text.len;
    return true;
}

void caller_cache_add(struct caller_cache *cache, struct caller_key key, const struct chain_step *steps,
                      size_t len)
{
    struct caller_slot *slot = &cache->slots[key.hash % SLOT_COUNT];
    size_t size = sizeof(struct caller_entry) + len * sizeof(*steps) + key.text.len;
    size_t words = size / sizeof(uint32_t) + 1, most_words = cache->budget / sizeof(uint32_t);

    /* Texts that hash alike would push each other out for ever. */
    if (slot->place && slot->hash == key.hash)
        return;
    if (cache->entries.len + words > most_words) {
        if (cache->found < ENOUGH_FOUND * cache->budget)
            cache->rest = REST * cache->budget;
        caller_cache_clear(cache);
        return;
    }
    mapped_vector_reserve(&cache->entries, most_words);

    struct caller_entry *entry = (void *)&cache->entries.items[cache->entries.len];
    *entry = (struct caller_entry){ (uint32_t)key.text.len, key.root, key.is_java, (uint32_t)len };
    memcpy(entry->steps, steps, len * sizeof(*steps));
    memcpy(&entry->steps[len], key.text.data, key.text.len);
    *slot = (struct caller_slot){ key.hash, (uint32_t)cache->entries.len + 1 };
    cache->entries.len += words;
}
