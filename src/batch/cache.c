#include "batch/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/id_map.h"
#include "formats/format.h"

#define OPTIONS_DIGITS 12

static void hash_options(const char *options, char *digits)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    buffer_printf(&text, "%d %d\n%s", STATE_VERSION, READERS_VERSION, options);
    entry_hash(buffer_slice(&text), digits);
}

void place_finder_deinit(struct place_finder *finder)
{
    free(finder->real);
    buffer_deinit(&finder->text);
}

/* Resolves the folder that the first `folder_len` bytes name. */
static void append_real_path(struct buffer *out, struct slice path, size_t folder_len,
                             struct place_finder *finder)
{
    struct slice written = slice_head(path, folder_len), rest = slice_skip(path, folder_len);

    if (!finder->written.data || !slice_equal(written, finder->written)) {
        CLEANUP(buffer_deinit) struct buffer text = { 0 };

        buffer_printf(&text, "%.*s.", SLICE_ARGS(written));
        free(finder->real);
        finder->written = written;
        finder->real = realpath(buffer_string(&text), NULL);
        if (!finder->real)
            memory_check_errno();
    }
    if (finder->real)
        buffer_printf(out, "%s%s%.*s", finder->real, rest.len ? "/" : "", SLICE_ARGS(rest));
    else
        buffer_append(out, path);
}

static size_t folder_len_of(struct slice path)
{
    return path.len - slice_base_name(path).len;
}

/* The folders below the archive may have left it together with the file, so they stay as they are written. */
struct slice place_path(struct place_finder *finder, const struct entry *entry)
{
    struct slice path = slice_from_string(entry->path);

    finder->text.len = 0;
    append_real_path(&finder->text, path, entry->base_len ? entry->base_len : folder_len_of(path), finder);
    return buffer_slice(&finder->text);
}

uint64_t place_key(struct place_finder *finder, const struct entry *entry)
{
    return hash_slice(place_path(finder, entry));
}

static void assign_id(struct entry *entry, const char *options_hash, struct place_finder *finder)
{
    CLEANUP(buffer_deinit) struct buffer identity = { 0 };
    struct slice path = slice_from_string(entry->path);

    append_real_path(&identity, path, folder_len_of(path), finder);
    buffer_printf(&identity, "%c%" PRIu64 " %" PRIu64, 0, entry->size, entry->time);
    entry_hash(buffer_slice(&identity), entry->id);
    memcpy(entry->id, options_hash, OPTIONS_DIGITS);
}

static uint64_t key_of(const char *text)
{
    return hash_slice(slice_from_string(text));
}

static bool is_same_file(const struct entry *a, const struct entry *b)
{
    return a->size == b->size && a->time == b->time && (!strcmp(a->id, b->id) || !strcmp(a->path, b->path));
}

static void recall(const struct state *state, const char *options, struct entry_list *list, bool borrows)
{
    const struct entry *known = state->known.entries.items;
    CLEANUP(id_map_deinit) struct id_map by_id = { 0 };
    CLEANUP(id_map_deinit) struct id_map by_path = { 0 };
    CLEANUP(place_finder_deinit) struct place_finder finder = { 0 };
    char options_hash[33];

    hash_options(options, options_hash);
    /* Of two entries for one file, the later counts. */
    for (size_t i = state->known.entries.len; i-- > 0;) {
        if (strncmp(known[i].id, options_hash, OPTIONS_DIGITS) != 0 || known[i].is_borrowed)
            continue;
        id_map_intern(&by_id, key_of(known[i].id), (uint32_t)i + 1);
        id_map_intern(&by_path, key_of(known[i].path), (uint32_t)i + 1);
    }
    vector_for_each (entry, &list->entries) {
        if (entry->status != ENTRY_UNREAD)
            continue;
        assign_id(entry, options_hash, &finder);
        entry->options = options;

        uint32_t index = id_map_get(&by_id, key_of(entry->id));
        if (!index)
            index = id_map_get(&by_path, key_of(entry->path));

        struct entry old = index ? known[index - 1] : (struct entry){ 0 };
        if (index && old.is_lasting && is_same_file(&old, entry) && !old.loss) {
            old.path = entry->path;
            old.base_len = entry->base_len;
            old.group = entry->group;
            old.keys = entry->keys;
            old.is_kept = old.is_spare = old.is_pending = false;
            old.is_borrowed = borrows && old.parts;
            old.parts = borrows ? NULL : old.parts;
            *entry = old;
        }
    }
}

void cache_recall(const struct state *state, const char *options, struct entry_list *list)
{
    recall(state, options, list, false);
}

void cache_borrow(const struct state *merged, const char *options, struct entry_list *list)
{
    if (merged->known.entries.len)
        recall(merged, options, list, true);
}

/* Whether the entry's whole archive is missing, as when its path is relative and this job runs in another
 * folder. */
static bool is_archive_out_of_sight(const struct entry *entry)
{
    CLEANUP(memory_release) char *archive = memory_checked(strndup(entry->path, entry->base_len));

    return entry->base_len && access(archive, F_OK);
}

static bool may_serve_again(const struct entry *entry, bool is_subset)
{
    struct stat status;
    uint64_t size, time;

    if (stat(entry->path, &status) != 0)
        return is_subset && ((errno != ENOENT && errno != ENOTDIR) || is_archive_out_of_sight(entry));
    entry_measure(entry->path, &status, &size, &time);
    return size == entry->size && time == entry->time;
}

void cache_find_spares(const struct state *state, const char *options, const struct entry_list *list,
                       bool is_subset, struct entry_list *spares)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    char options_hash[33] = "";

    if (options)
        hash_options(options, options_hash);
    vector_for_each (entry, &list->entries)
        id_map_intern(&seen, key_of(entry->id), 1);
    for (size_t i = state->known.entries.len; i-- > 0;) {
        const struct entry *old = &state->known.entries.items[i];

        if (id_map_get(&seen, key_of(old->id)))
            continue;
        id_map_intern(&seen, key_of(old->id), 1);
        if (old->is_lasting && !old->loss && !old->is_borrowed &&
            (!options || !strncmp(old->id, options_hash, OPTIONS_DIGITS)) && may_serve_again(old, is_subset))
            vector_push(&spares->entries, *old);
    }
}
