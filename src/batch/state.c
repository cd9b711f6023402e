#include "batch/state.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/hash.h"
#include "base/id_map.h"
#include "base/leftovers.h"
#include "batch/journal.h"
#include "batch/percent_code.h"
#include "input/input.h"
#include "output/json.h"
#include "output/output_file.h"

#define MANIFEST ".state/manifest.json"
#define SPARES ".state/spares.tsv"

const char *state_path(const struct state *state, const char *name, struct buffer *path)
{
    path->len = 0;
    buffer_printf(path, "%s/%s", state->folder, name);
    return buffer_string(path);
}

const char *state_result_path(const struct state *state, const char *id, struct buffer *path)
{
    path->len = 0;
    buffer_printf(path, "%s/.state/results/%s.zst", state->folder, id);
    return buffer_string(path);
}

const char *state_scratch_path(struct state *state, const char *suffix, struct buffer *path)
{
    path->len = 0;
    buffer_printf(path, "%s/.state/scratch/%u%s", state->folder, state->scratch_count++, suffix);
    return buffer_string(path);
}

struct error *state_take_result(const struct state *state, const char *scratch_path, struct entry *entry)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct stat status;

    if (rename(scratch_path, state_result_path(state, entry->id, &path)) || stat(path.data, &status))
        return error_create(ERROR_FAILED, "cannot write '%s': %m", path.data);
    entry->result_size = (uint64_t)status.st_size;
    return NULL;
}

bool state_has_result(const struct state *state, const struct entry *entry)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct stat status;

    return !entry->result_size || (!stat(state_result_path(state, entry->id, &path), &status) &&
                                   (uint64_t)status.st_size == entry->result_size);
}

/* Removes the folder's files, except those whose name, less its suffix, has its hash in `kept`. */
static void empty_folder(const struct state *state, const char *name, const struct id_map *kept)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    DIR *folder = opendir(state_path(state, name, &path));

    if (!folder) {
        memory_check_errno();
        return;
    }
    for (struct dirent *file; (file = readdir(folder));) {
        struct slice own = slice_from_string(file->d_name);

        if (!id_map_get(kept, hash_slice(slice_take_until(&own, '.'))))
            unlinkat(dirfd(folder), file->d_name, 0);
    }
    closedir(folder);
}

static const char *keep_string(struct state *state, const char *encoded)
{
    return entry_list_keep_decoded(&state->known, slice_from_string(encoded));
}

static json_t *encoded_string(const char *text)
{
    CLEANUP(buffer_deinit) struct buffer encoded = { 0 };

    percent_encode(&encoded, slice_from_string(text ? text : ""));
    return json_string(buffer_string(&encoded));
}

/* A job removes the listed outputs that it no longer writes, so a damaged list must not name any other file.
 */
static bool is_output_name(const char *name)
{
    struct slice text = slice_from_string(name ? name : "");

    return slice_ends_with(text, ".folded") && !is_one_of(text.data[0], "./") && !slice_find(text, "/.");
}

static bool unpack_manifest(struct state *state, json_t *root)
{
    struct manifest *manifest = &state->manifest;
    const char *options, *pattern, *group_by, *digest;
    int shard, shard_count, readers = 0;
    json_t *outputs;

    if (json_unpack(root, "{ss ss ss si si ss so s?i}", "options", &options, "layout", &pattern, "group_by",
                    &group_by, "shard", &shard, "shards", &shard_count, "digest", &digest, "outputs",
                    &outputs, "readers", &readers) ||
        shard < 0 || shard >= shard_count)
        return false;
    *manifest = (struct manifest){ keep_string(state, options),
                                   { keep_string(state, pattern), keep_string(state, group_by) },
                                   (unsigned)shard,
                                   (unsigned)shard_count,
                                   keep_string(state, digest),
                                   .readers = (unsigned)readers };
    for (size_t i = 0; i < json_array_size(outputs); i++) {
        const char *name = json_string_value(json_array_get(outputs, i));

        if (!is_output_name(name))
            return false;
        vector_push(&manifest->outputs, entry_list_keep(&state->known, name));
    }
    return true;
}

static struct error *read_manifest(struct state *state)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(input_close) struct input input = { 0 };
    struct slice text = SLICE("");

    state->manifest = (struct manifest){ "", { "", "" }, 0, 1, "" };
    state->is_new = access(state_path(state, MANIFEST, &path), F_OK) && errno == ENOENT;
    if (state->is_new)
        return NULL;

    struct error *error = input_open_raw(&input, path.data);
    while (!error && !input.text->has_ended)
        text = source_peek(input.text, 2 * text.len + 1);
    if ((error = input_failure(&input, error, path.data)))
        return error;

    json_t *root = json_loadb(text.data, text.len, 0, NULL);
    json_int_t version = json_integer_value(json_object_get(root, "version"));
    if (version > STATE_VERSION)
        error = error_create(
            ERROR_FAILED, "'%s' has format version %lld, and this foldstack knows only %d; use a newer one",
            state->folder, version, STATE_VERSION);
    else if (version < 1 || !unpack_manifest(state, root))
        error = error_create(ERROR_FAILED, "'%s' is damaged; remove it, and the next job writes a new one",
                             path.data);
    json_decref(root);
    return error;
}

static bool make_folders(struct state *state)
{
    static const char *const names[] = { ".state/results/", ".state/scratch/" };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    return output_make_folders(state_path(state, names[0], &path)) &&
           output_make_folders(state_path(state, names[1], &path));
}

struct error *state_open(struct state *state, const char *folder, bool is_read_only)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    *state = (struct state){ folder };
    if (!is_read_only && !make_folders(state))
        return error_create(ERROR_FAILED, "cannot write '%s': %m", folder);
    state->lock = open(state_path(state, ".state/lock", &path),
                       O_CLOEXEC | (is_read_only ? O_RDONLY : O_RDWR | O_CREAT), 0666);
    if (state->lock < 0)
        return error_create(ERROR_FAILED,
                            is_read_only ? "'%s' is no folder of a batch: %m" : "cannot write '%s': %m",
                            folder);
    if (flock(state->lock, LOCK_NB | (is_read_only ? LOCK_SH : LOCK_EX)))
        return error_create(
            ERROR_FAILED,
            errno == EWOULDBLOCK ? "another job holds the lock on '%s'" : "cannot lock '%s': %m", folder);

    struct error *error = read_manifest(state);
    if (error)
        return error;
    if (!is_read_only) {
        leftovers_set_folder(state_path(state, ".state/scratch", &state->scratch));
        empty_folder(state, ".state/scratch", &(struct id_map){ 0 });
        error = journal_read(&state->known, state_path(state, SPARES, &path));
        state->spare_count = state->known.entries.len;
    }
    return error ? error : journal_read(&state->known, state_path(state, STATE_JOURNAL, &path));
}

void state_close(struct state *state)
{
    if (state->scratch_count)
        empty_folder(state, ".state/scratch", &(struct id_map){ 0 });
    if (state->scratch.len)
        leftovers_set_folder(NULL);
    buffer_deinit(&state->scratch);
    descriptor_close(&state->journal);
    descriptor_close(&state->lock);
    vector_deinit(&state->manifest.outputs);
    entry_list_deinit(&state->known);
}

struct error *state_replace_file(struct state *state, const char *name, struct slice text)
{
    CLEANUP(buffer_deinit) struct buffer scratch = { 0 };
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(output_file_deinit) struct output_file file;
    struct error *error = output_file_open_scratch(&file, state_scratch_path(state, "", &scratch));

    buffer_append(&file.text, text);
    if (!error)
        error = output_file_commit(&file);
    if (!error && rename(scratch.data, state_path(state, name, &path)))
        error = error_create(ERROR_FAILED, "cannot write '%s': %m", path.data);
    return error;
}

struct error *state_write_manifest(struct state *state, const struct manifest *manifest)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    json_append_up_to_list(&text,
                           json_pack("{si si so so so si si ss}", "version", STATE_VERSION, "readers",
                                     (int)manifest->readers, "options", encoded_string(manifest->options),
                                     "layout", encoded_string(manifest->layout.pattern), "group_by",
                                     encoded_string(manifest->layout.group_by), "shard", (int)manifest->shard,
                                     "shards", (int)manifest->shard_count, "digest", manifest->digest),
                           "outputs");
    vector_for_each (output, &manifest->outputs) {
        buffer_append_string(&text, output == manifest->outputs.items ? "\n" : ",\n");
        json_append(&text, json_string(*output));
    }
    buffer_append_string(&text, "]}\n");
    return state_replace_file(state, MANIFEST, buffer_slice(&text));
}

void state_make_digest(const struct manifest *manifest, const struct entry_list *list, char *digest)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    buffer_printf(&text, "%s\n%s\n%s\n%u/%u\n", manifest->options, manifest->layout.pattern,
                  manifest->layout.group_by, manifest->shard, manifest->shard_count);
    entry_hash(buffer_slice(&text), digest);
    vector_for_each (entry, &list->entries) {
        text.len = 0;
        buffer_append_string(&text, digest);
        journal_append(&text, entry);
        entry_hash(buffer_slice(&text), digest);
    }
}

struct error *state_mark_unfinished(struct state *state, const struct manifest *job)
{
    if (state->is_marked_unfinished)
        return NULL;
    state->is_marked_unfinished = true;
    state->manifest.digest = "";
    if (state->is_new) {
        state->manifest.options = job->options;
        state->manifest.readers = job->readers;
    }
    return state_write_manifest(state, &state->manifest);
}

struct error *state_remember(struct state *state, const struct entry *entry)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };

    if (state->journal <= 0) {
        state->journal =
            open(state_path(state, STATE_JOURNAL, &line), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
        /* An earlier job may have died in the middle of a line. */
        line.len = 0;
        buffer_append_byte(&line, '\n');
    }
    journal_append(&line, entry);
    if (state->journal < 0 || !descriptor_write(state->journal, buffer_slice(&line)))
        return error_create(ERROR_FAILED, "cannot write '%s/" STATE_JOURNAL "': %m", state->folder);
    return NULL;
}

static void add_result_names(struct id_map *names, const struct entry_list *list)
{
    vector_for_each (entry, &list->entries) {
        if (entry->result_size)
            id_map_intern(names, hash_slice(slice_from_string(entry->id)), 1);
    }
}

static struct error *write_journal(struct state *state, const char *name, const struct entry_list *list)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    vector_for_each (entry, &list->entries)
        journal_append(&text, entry);
    return state_replace_file(state, name, buffer_slice(&text));
}

struct error *state_keep_only(struct state *state, const struct entry_list *list,
                              const struct entry_list *spares)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    CLEANUP(id_map_deinit) struct id_map kept = { 0 };
    struct error *error = spares->entries.len ? write_journal(state, SPARES, spares) : NULL;

    if (error || (error = write_journal(state, STATE_JOURNAL, list)))
        return error;
    if (!spares->entries.len)
        unlink(state_path(state, SPARES, &path));
    add_result_names(&kept, list);
    add_result_names(&kept, spares);
    empty_folder(state, ".state/results", &kept);
    return NULL;
}

void state_discard_new_results(const struct state *state)
{
    CLEANUP(id_map_deinit) struct id_map kept = { 0 };

    add_result_names(&kept, &state->known);
    empty_folder(state, ".state/results", &kept);
}
