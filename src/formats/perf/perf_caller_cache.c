#include "formats/perf/perf_caller_cache.h"

/* Both are multiples of the number of entries: the hits that keep a full cache on, and the samples for which
 * it otherwise stays off. */
#define ENOUGH_HITS 2
#define REST THRESHOLD(32, 1)

/* Lies in a list of ids. */
struct caller_entry {
    uint32_t generation[2]; /* of the tree in which `root` and `callers.node` are */
    uint32_t root;
    struct known_callers callers;
    uint32_t frames[]; /* caller first */
};

void caller_cache_init(struct caller_cache *cache, size_t budget)
{
    *cache = (struct caller_cache){ 0 };
    fingerprint_cache_init(&cache->entries, budget);
}

void caller_cache_deinit(struct caller_cache *cache)
{
    fingerprint_cache_deinit(&cache->entries);
}

static void set_place(struct caller_entry *entry, const struct stack_tree *tree, uint32_t root, uint32_t node)
{
    memcpy(entry->generation, &tree->generation, sizeof(entry->generation));
    entry->root = root;
    entry->callers.node = node;
}

bool caller_cache_find(struct caller_cache *cache, fingerprint print, struct stack_tree *tree, uint32_t root,
                       struct known_callers *callers)
{
    struct caller_entry *entry = (void *)fingerprint_cache_find(&cache->entries, print).ids;

    if (!entry)
        return false;
    if (entry->root != root || memcmp(entry->generation, &tree->generation, sizeof(entry->generation)) != 0) {
        uint32_t node = root;

        for (uint32_t i = 0; i < entry->callers.depth; i++)
            node = stack_tree_child(tree, node, entry->frames[i]);
        set_place(entry, tree, root, node);
    }
    *callers = entry->callers;
    cache->hits++;
    return true;
}

void caller_cache_add(struct caller_cache *cache, fingerprint print, const struct stack_tree *tree,
                      struct known_callers callers)
{
    size_t len = sizeof(struct caller_entry) / sizeof(uint32_t) + callers.depth;

    if (fingerprint_cache_is_full(&cache->entries, len)) {
        if (cache->hits < ENOUGH_HITS * cache->entries.len)
            cache->rest = REST * cache->entries.len;
        cache->hits = 0;
    }

    struct caller_entry *entry = (void *)fingerprint_cache_add(&cache->entries, print, len).ids;
    uint32_t node = callers.node;
    for (uint32_t i = callers.depth; i-- > 0; node = tree->nodes.items[node].parent)
        entry->frames[i] = tree->nodes.items[node].frame;
    entry->callers = callers;
    set_place(entry, tree, node, callers.node);
}
