#include "store/state_update.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/hash.h"
#include "output/output_file.h"
#include "store/catalogue.h"
#include "store/format_1.h"

/* A file system that cannot sync has nothing more to offer. */
static bool sync_path(const char *path)
{
    CLEANUP(descriptor_close) int fd = open(path, O_RDONLY | O_CLOEXEC);

    return fd >= 0 && (!fsync(fd) || errno == EINVAL || errno == ENOTSUP);
}

/* With `is_precious`, the file is on the disk before it gets its name, so that it survives a loss of power.
 */
static struct error *replace(struct state *state, const char *path, struct slice text, bool is_precious)
{
    CLEANUP(buffer_deinit) struct buffer scratch = { 0 };
    CLEANUP(output_file_deinit) struct output_file file;
    const char *suffix = slice_ends_with(slice_from_string(path), ".zst") ? ".zst" : "";
    struct error *error = output_file_open_scratch(&file, state_scratch_path(state, suffix, &scratch));

    if (error)
        return error;
    output_file_write(&file, text);
    error = output_file_commit(&file);
    if (!error && ((is_precious && !sync_path(scratch.data)) || rename(scratch.data, path)))
        error = error_create(ERROR_FAILED, "cannot write '%s': %m", path);
    return error;
}

struct error *state_replace_file(struct state *state, const char *name, struct slice text)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return replace(state, state_path(state, name, &path), text, false);
}

struct error *state_write_manifest(struct state *state, const char *digest, const string_vector *outputs)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    manifest_append(&text, digest, outputs);
    return state_replace_file(state, STATE_MANIFEST, buffer_slice(&text));
}

struct error *state_mark_unfinished(struct state *state)
{
    if (state->is_marked_unfinished || state->version == 1)
        return NULL;
    state->is_marked_unfinished = true;
    state->manifest.digest = "";
    return state_write_manifest(state, "", &state->manifest.outputs);
}

struct error *state_add_pack(struct state *state, const struct pack_builder *builder, struct pack *pack)
{
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    pack->folder = state->folder;
    pack_builder_finish(builder, pack, &bytes);
    return replace(state, pack_path(pack, &path), buffer_slice(&bytes), true);
}

struct error *state_add_pending(struct state *state, const struct job_facts *facts,
                                const struct entry_list *list)
{
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct error *error = catalogue_encode(&bytes, facts, list, NULL);
    struct timespec now;

    /* The names give the order in which they are read. */
    clock_gettime(CLOCK_REALTIME, &now);
    buffer_printf(&name, ".state/results/%012lld%09ld-%u" STATE_PENDING_SUFFIX, (long long)now.tv_sec,
                  now.tv_nsec, (unsigned)state->scratch_count);
    return error ? error : state_replace_file(state, buffer_string(&name), buffer_slice(&bytes));
}

static struct error *sync_folder(const struct state *state, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return sync_path(state_path(state, name, &path))
               ? NULL
               : error_create(ERROR_FAILED, "cannot write '%s': %m", path.data);
}

struct error *state_commit(struct state *state, struct slice catalogue)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(descriptor_close)
    int lock = open(state_path(state, STATE_QUERY_LOCK, &path), O_RDONLY | O_CREAT | O_CLOEXEC, 0666);
    struct error *error = lock < 0 ? error_create(ERROR_FAILED, "cannot write '%s': %m", path.data)
                                   : sync_folder(state, ".state/results");

    if (!error)
        error = replace(state, state_path(state, STATE_CATALOGUE, &path), catalogue, true);
    if (!error)
        error = replace(state, state_path(state, STATE_CATALOGUE_COPY, &path), catalogue, true);
    return error ? error : sync_folder(state, ".state");
}

/* A query that starts later reads the new catalogue, so the lock need not be held. */
static bool has_query(const struct state *state, const char *lock_name)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    /* NFS grants an exclusive lock only on a file that is open for writing. */
    int lock = open(state_path(state, lock_name, &path), O_RDWR | O_CLOEXEC);

    if (lock < 0 && errno == EACCES)
        lock = open(path.data, O_RDONLY | O_CLOEXEC);

    bool is_held = lock >= 0 ? flock(lock, LOCK_EX | LOCK_NB) : errno != ENOENT;
    descriptor_close(&lock);
    return is_held;
}

static void add_pack_names(struct id_map *names, const struct entry_list *list)
{
    vector_for_each (entry, &list->entries) {
        for (const struct part *part = entry->parts; part; part = part->next)
            id_map_intern(names, hash_slice(slice_from_string(part->pack->name)), 1);
    }
}

static bool is_named(const void *names, struct slice name)
{
    return id_map_get(names, hash_slice(slice_take_until(&name, '.')));
}

static bool is_not_pending(const void *context, struct slice name)
{
    return !slice_ends_with(name, STATE_PENDING_SUFFIX);
}

void state_collect_garbage(const struct state *state, const struct entry_list *list,
                           const struct entry_list *spares)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(id_map_deinit) struct id_map names = { 0 };

    if (has_query(state, STATE_QUERY_LOCK) || has_query(state, FORMAT_1_JOURNAL)) {
        state_empty_folder(state, ".state/results", is_not_pending, NULL);
        return;
    }
    unlink(state_path(state, FORMAT_1_JOURNAL, &path));
    unlink(state_path(state, FORMAT_1_SPARES, &path));
    add_pack_names(&names, list);
    add_pack_names(&names, spares);
    state_empty_folder(state, ".state/results", is_named, &names);
}

void state_discard_pack(const struct state *state, const struct pack *pack)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(id_map_deinit) struct id_map names = { 0 };

    /* The same stacks may have been stored before, and then under the same name. */
    add_pack_names(&names, &state->known);
    if (*pack->name && !is_named(&names, slice_from_string(pack->name)))
        unlink(pack_path(pack, &path));
}
