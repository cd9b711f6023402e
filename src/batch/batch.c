#include "batch/batch.h"

#include <limits.h>

#include "base/hash.h"
#include "batch/archive.h"
#include "batch/batch_groups.h"
#include "batch/batch_read.h"
#include "batch/batch_shards.h"
#include "batch/batch_slips.h"
#include "batch/cache.h"
#include "batch/checksums.h"

/* A file's shard follows from its path below the archive, which is the same wherever the archive is mounted.
 */
static void keep_own_shard(struct batch *batch)
{
    const struct manifest *manifest = &batch->options.manifest;
    size_t kept = 0;

    vector_for_each (entry, &batch->list.entries) {
        if (hash_slice(entry_relative_path(entry)) % manifest->shard_count == manifest->shard)
            batch->list.entries.items[kept++] = *entry;
    }
    batch->list.entries.len = kept;
}

static bool has_long_name(struct slice path)
{
    while (path.len) {
        if (slice_take_until(&path, '/').len > NAME_MAX)
            return true;
    }
    return false;
}

static void assign_groups(struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer group = { 0 };
    struct entry_list *list = &batch->list;

    vector_for_each (entry, &list->entries) {
        if (entry->status != ENTRY_UNREAD && !entry->result_size)
            continue;
        group.len = 0;
        if (!layout_append_group(&batch->options.manifest.layout, entry_relative_path(entry),
                                 !entry->base_len, &group))
            entry_conclude(list, entry, ENTRY_SKIPPED, "it lies outside the layout");
        else if (has_long_name(buffer_slice(&group)))
            entry_conclude(list, entry, ENTRY_FAILED, "its group's name is too long for a folder");
        entry->group = entry_list_keep(list, buffer_string(&group));
    }
}

static struct error *take_archive(struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    string_vector empty_folders = { 0 };
    struct error *error =
        archive_list(&batch->list, options->folders, options->list_path, options->out, &empty_folders);
    bool has_new_files = false;

    if (!error) {
        assign_groups(batch);
        error = batch_check_listing(batch, &empty_folders);
    }
    vector_deinit(&empty_folders);
    if (error)
        return error;
    keep_own_shard(batch);
    cache_recall(&batch->state, options->manifest.options, &batch->list);
    batch->holds_back_state &= !batch_has_match(batch);
    vector_for_each (entry, &batch->list.entries)
        has_new_files |= entry->status == ENTRY_UNREAD;
    if (has_new_files && !batch->holds_back_state)
        error = state_mark_unfinished(&batch->state, &options->manifest);
    return has_new_files && !error ? batch_read_files(batch) : error;
}

static struct error *check_strictly(const struct batch *batch)
{
    vector_for_each (entry, &batch->list.entries) {
        if (entry_has_fault(entry))
            return error_create(ERROR_FAILED, "no result is written, because of --strict and '%s': %s",
                                entry->path, entry->message);
    }
    if (batch->unit_warnings.len)
        return error_create(ERROR_FAILED, "no result is written, because of --strict: %s",
                            batch->unit_warnings.items[0]);
    return NULL;
}

struct error *batch_run(struct batch *batch, const struct batch_options *options)
{
    char digest[33];

    *batch = (struct batch){ *options };
    batch->options.manifest.readers = READERS_VERSION;
    pthread_mutex_init(&batch->lock, NULL);

    struct error *error = state_open(&batch->state, options->out, false);
    if (!error)
        error = options->merges_shards ? batch_take_shards(batch) : take_archive(batch);
    if (!error && options->merges_shards)
        assign_groups(batch);
    if (!error && (error = batch_check_matches(batch)))
        state_discard_new_results(&batch->state);
    if (error)
        return error;
    units_by_output(&batch->list, &batch->units);
    units_find_mixed(&batch->list, &batch->units, &batch->unit_warnings);
    if (options->is_strict && (error = check_strictly(batch)))
        return error;

    const struct manifest *old = &batch->state.manifest, *own = &batch->options.manifest;
    if (!batch->state.is_new && batch->state.known.entries.len && !options->merges_shards) {
        batch->has_new_readers = old->readers != own->readers;
        batch->has_new_options = !batch->has_new_readers && strcmp(old->options, own->options) != 0;
    }
    state_make_digest(own, &batch->list, digest);
    batch->files_written = old->outputs.len;
    if (!strcmp(digest, old->digest) && checksums_hold(&batch->state, &old->outputs))
        return NULL;
    error = batch_write_groups(batch, digest);
    return error && options->merges_shards ? batch_blame_shard(batch, error) : error;
}

void batch_deinit(struct batch *batch)
{
    state_close(&batch->state);
    entry_list_deinit(&batch->list);
    vector_deinit(&batch->other_events);
    vector_deinit(&batch->units);
    vector_deinit(&batch->unit_warnings);
    pthread_mutex_destroy(&batch->lock);
}
