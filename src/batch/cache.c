#include "batch/cache.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/id_map.h"
#include "formats/format.h"

#define OPTIONS_DIGITS 12

/* The last folder that realpath() was asked for. The list is sorted, so most files lie in that one. */
struct resolved_folder {
    struct slice written;
    char *real;
};

static void hash_options(const char *options, char *digits)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    buffer_printf(&text, "%d\n%s", READERS_VERSION, options);
    entry_hash(buffer_slice(&text), digits);
}

static void append_real_path(struct buffer *out, struct slice path, struct resolved_folder *folder)
{
    struct slice name = slice_base_name(path), written = slice_head(path, path.len - name.len);

    if (!folder->real || !slice_equal(written, folder->written)) {
        CLEANUP(buffer_deinit) struct buffer text = { 0 };

        buffer_printf(&text, "%.*s.", SLICE_ARGS(written));
        free(folder->real);
        *folder = (struct resolved_folder){ written, realpath(buffer_string(&text), NULL) };
    }
    if (!folder->real) {
        memory_check_errno();
        buffer_append(out, path);
        return;
    }
    buffer_printf(out, "%s%s%.*s", folder->real, name.len ? "/" : "", SLICE_ARGS(name));
}

static void assign_id(struct entry *entry, const char *options_hash, struct resolved_folder *folder)
{
    CLEANUP(buffer_deinit) struct buffer identity = { 0 };

    append_real_path(&identity, slice_from_string(entry->path), folder);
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

void cache_recall(const struct state *state, const char *options, struct entry_list *list)
{
    const struct entry *known = state->known.entries.items;
    CLEANUP(id_map_deinit) struct id_map by_id = { 0 };
    CLEANUP(id_map_deinit) struct id_map by_path = { 0 };
    struct resolved_folder folder = { 0 };
    char options_hash[33];

    hash_options(options, options_hash);
    /* Of two lines for one file, the later counts. */
    for (size_t i = state->known.entries.len; i-- > 0;) {
        if (strncmp(known[i].id, options_hash, OPTIONS_DIGITS) != 0)
            continue;
        id_map_intern(&by_id, key_of(known[i].id), (uint32_t)i + 1);
        id_map_intern(&by_path, key_of(known[i].path), (uint32_t)i + 1);
    }
    vector_for_each (entry, &list->entries) {
        if (entry->status != ENTRY_UNREAD)
            continue;
        assign_id(entry, options_hash, &folder);

        uint32_t index = id_map_get(&by_id, key_of(entry->id));
        if (!index)
            index = id_map_get(&by_path, key_of(entry->path));

        struct entry old = index ? known[index - 1] : (struct entry){ 0 };
        if (index && old.is_lasting && is_same_file(&old, entry) && state_has_result(state, &old)) {
            old.path = entry->path;
            old.base_len = entry->base_len;
            old.group = entry->group;
            *entry = old;
        }
    }
    free(folder.real);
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
        if (old->is_lasting && (!options || !strncmp(old->id, options_hash, OPTIONS_DIGITS)) &&
            may_serve_again(old, is_subset))
            vector_push(&spares->entries, *old);
    }
}
