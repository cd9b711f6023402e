#include "batch/twins.h"

#include "base/hash.h"
#include "batch/cache.h"
#include "store/scan.h"

/* Indexes in the list. */
struct pair {
    size_t kept, newcomer;
};

typedef VECTOR(struct pair) pair_vector;

static struct slice without_compression(struct slice path)
{
    if (!slice_cut_suffix(&path, ".gz") && !slice_cut_suffix(&path, ".zstd"))
        slice_cut_suffix(&path, ".zst");
    return path;
}

/* `x` and `x.gz` in one folder, with as many samples, are one capture. Their stacks are not compared, as a
 * newer reader may name the frames differently. */
static void find_compressed(const struct entry_list *list, bool *is_twin)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    CLEANUP(place_finder_deinit) struct place_finder places = { 0 };

    /* What is in the archive comes first, and what is lost last. */
    for (int rank = 0; rank < 3; rank++) {
        for (uint32_t i = 0; i < list->entries.len; i++) {
            const struct entry *entry = &list->entries.items[i];

            if (!entry->parts || rank != (entry->loss ? 2 : entry->is_kept))
                continue;

            uint64_t key =
                hash_slice(without_compression(place_path(&places, entry))) + hash_number(entry->samples);
            is_twin[i] = id_map_intern(&seen, key, i + 1) != i + 1 && entry->is_kept;
        }
    }
}

/* The same for a file that was copied to another archive. */
static uint64_t copied_key(const struct entry *entry)
{
    return hash_slice(without_compression(entry_relative_path(entry))) + hash_number(entry->samples);
}

/* The same for a file that was renamed within its folder. */
static uint64_t renamed_key(struct place_finder *places, const struct entry *entry)
{
    struct slice path = place_path(places, entry);

    return hash_slice(slice_head(path, path.len - slice_base_name(path).len)) +
           hash_number(hash_number(entry->time) + entry->samples);
}

static void find_pairs(const struct batch *batch, const bool *is_twin, pair_vector *pairs)
{
    const struct entry *entries = batch->list.entries.items;
    CLEANUP(id_map_deinit) struct id_map newcomers = { 0 };
    CLEANUP(place_finder_deinit) struct place_finder places = { 0 };

    for (uint32_t i = 0; i < batch->list.entries.len; i++) {
        if (!entries[i].parts || entries[i].is_kept ||
            id_map_get(&batch->keeping.successors, hash_slice(slice_from_string(entries[i].path))))
            continue;
        id_map_intern(&newcomers, copied_key(&entries[i]), i + 1);
        id_map_intern(&newcomers, renamed_key(&places, &entries[i]), i + 1);
    }
    for (size_t i = 0; i < batch->list.entries.len; i++) {
        if (!entries[i].is_kept || is_twin[i])
            continue;

        uint32_t index = id_map_get(&newcomers, copied_key(&entries[i]));
        index = index ? index : id_map_get(&newcomers, renamed_key(&places, &entries[i]));
        if (index)
            vector_push(pairs, (struct pair){ i, index - 1 });
    }
}

struct hashing {
    uint64_t *of_entries;
    VECTOR(uint64_t) of_nodes;
};

/* A sum, so that neither the order of the stacks matters, nor how they are shared among parts. */
static struct error *hash_stacks(void *context, const struct scan_item *item,
                                 const struct file_stacks *stacks)
{
    struct hashing *hashing = context;

    if (!stacks->has_last_tree) {
        hashing->of_nodes.len = 0;
        vector_for_each (node, &stacks->tree->nodes) {
            uint64_t caller = hashing->of_nodes.len ? hashing->of_nodes.items[node->parent] : 0;

            vector_push(&hashing->of_nodes,
                        hash_number(caller + hash_slice(name_table_get(stacks->names, node->frame))));
        }
    }
    vector_for_each (stack, &stacks->record->stacks)
        hashing->of_entries[item->index] += (hashing->of_nodes.items[stack->node] | 1) * stack->weight;
    return NULL;
}

static void compare_pairs(struct entry_list *list, const pair_vector *pairs, bool *is_twin)
{
    static const struct shape as_folded_text = { 0 };
    struct entry *entries = list->entries.items;
    CLEANUP(memory_release) uint64_t *hashes = memory_zeroed(list->entries.len, sizeof(*hashes));
    CLEANUP(memory_release) bool *is_free = memory_zeroed(list->entries.len, sizeof(*is_free));
    struct hashing hashing = { hashes };
    CLEANUP(scanner_deinit) struct scanner scanner = { &as_folded_text, .take = hash_stacks, &hashing };
    CLEANUP(scan_deinit) struct scan scan = { 0 };

    vector_for_each (pair, pairs) {
        scan_add(&scan, &entries[pair->kept], pair->kept);
        if (!is_free[pair->newcomer])
            scan_add(&scan, &entries[pair->newcomer], pair->newcomer);
        is_free[pair->newcomer] = true;
    }
    error_destroy(scanner_read_all(&scanner, &scan));
    vector_for_each (pair, pairs) {
        is_twin[pair->kept] = is_free[pair->newcomer] && hashes[pair->kept] == hashes[pair->newcomer] &&
                              !entries[pair->newcomer].loss;
        is_free[pair->newcomer] &= !is_twin[pair->kept];
    }
    vector_deinit(&hashing.of_nodes);
}

void twins_drop(struct batch *batch)
{
    struct entry_list *list = &batch->list;
    CLEANUP(memory_release) bool *is_twin = memory_zeroed(list->entries.len, sizeof(*is_twin));
    pair_vector pairs = { 0 };
    size_t left = 0;

    find_compressed(list, is_twin);
    find_pairs(batch, is_twin, &pairs);
    compare_pairs(list, &pairs, is_twin);
    for (size_t i = 0; i < list->entries.len; i++) {
        if (!is_twin[i])
            list->entries.items[left++] = list->entries.items[i];
    }
    list->entries.len = left;
    vector_deinit(&pairs);
}
