#include "batch/batch.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/threshold.h"
#include "batch/archive.h"
#include "batch/batch_groups.h"
#include "batch/batch_read.h"
#include "batch/batch_shards.h"
#include "batch/batch_slips.h"
#include "batch/cache.h"
#include "batch/keeping.h"
#include "batch/repack.h"
#include "store/scan.h"

/* For its code and libraries. */
#define PROGRAM_MEMORY (8 * MIB)
/* Each thread needs buffers that no spill makes smaller, so it must have this much of the limit. */
#define THREAD_MEMORY THRESHOLD(16 * MIB, 1)

/* A file's shard follows from its path below the archive, which is the same wherever the archive is mounted.
 */
static void keep_own_shard(struct batch *batch)
{
    const struct job_facts *facts = &batch->options.facts;
    size_t kept = 0;

    vector_for_each (entry, &batch->list.entries) {
        if (hash_slice(entry_relative_path(entry)) % facts->shard_count == facts->shard)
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
    struct entry_list *list = &batch->list;

    vector_for_each (entry, &list->entries) {
        bool fits = batch_place_entry(batch, entry);

        if (entry->status != ENTRY_UNREAD && !entry->parts)
            continue;
        if (!fits)
            entry_conclude(list, entry, ENTRY_SKIPPED, "it lies outside the layout");
        else if (has_long_name(slice_from_string(entry->group)))
            entry_conclude(list, entry, ENTRY_FAILED, "its group's name is too long for a folder");
    }
}

static struct error *list_archive(struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    string_vector present = { 0 }, empty = { 0 };

    vector_for_each (folder, options->folders) {
        if (batch->has_keeping_option && access(*folder, F_OK) && errno == ENOENT)
            vector_push(&batch->absent_folders, *folder);
        else
            vector_push(&present, *folder);
    }

    struct error *error = archive_list(&batch->list, &present, options->list_path, options->out, &empty);
    for (size_t i = 0; batch->has_keeping_option && i < empty.len; i++)
        vector_push(&batch->absent_folders, empty.items[i]);
    if (!error) {
        bool has_files = false;

        assign_groups(batch);
        vector_for_each (entry, &batch->list.entries)
            has_files |= entry->status == ENTRY_UNREAD;
        error = keeping_start(batch, batch->absent_folders.len || !has_files);
    }
    if (!error)
        error = batch_check_listing(batch, &empty);
    vector_deinit(&present);
    vector_deinit(&empty);
    return error;
}

static struct error *take_archive(struct batch *batch)
{
    const char *merged = batch->options.merged_path;
    struct error *error =
        merged && state_exists(merged) ? state_open(&batch->merged, merged, STATE_FOR_QUERY) : NULL;
    bool has_new_files = false;

    if (error || (error = list_archive(batch)))
        return error;
    keep_own_shard(batch);
    cache_recall(&batch->state, batch->options.facts.options, &batch->list);
    cache_borrow(&batch->merged, batch->options.facts.options, &batch->list);
    batch->holds_back_state &= !batch_has_match(batch);
    vector_for_each (entry, &batch->list.entries)
        has_new_files |= entry->status == ENTRY_UNREAD;
    if (has_new_files && !batch->holds_back_state)
        error = state_mark_unfinished(&batch->state);
    return has_new_files && !error ? batch_read_files(batch) : error;
}

static struct error *take_shards(struct batch *batch)
{
    struct error *error = batch_take_shards(batch);

    if (error)
        return error;
    assign_groups(batch);
    return keeping_start(batch, !batch->list.entries.len);
}

/* Respells the stored options so that they compare with the job's, and finds the packs that are damaged.
 * Results of format 1 are checked only when they are copied, as most are not needed. */
static struct error *check_state(struct batch *batch)
{
    struct state *state = &batch->state;
    CLEANUP(buffer_deinit) struct buffer options = { 0 };
    CLEANUP(scan_deinit) struct scan scan = { 0 };
    const char *stored = state->facts.options;

    batch->options.normalise_options(&options, stored);
    state->facts.options = entry_list_keep(&state->known, buffer_string(&options));
    vector_for_each (entry, &state->known.entries) {
        if (!strcmp(entry->options, stored))
            entry->options = state->facts.options;
        if (entry->parts && !(entry->parts->pack->flags & PACK_IS_TEXT))
            scan_add(&scan, entry, 0);
    }
    return scan_check(&scan, batch->options.engine.threads, NULL, NULL);
}

static void find_spares(struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    /* A shard with no matching file cannot know whether its options are mistyped. So it keeps the results
     * stored under other options, which the corrected job would need. */
    bool may_be_slip = options->facts.shard_count > 1 && !batch_has_match(batch);

    if (!options->merges_shards && !batch->keeping.is_active)
        cache_find_spares(&batch->state, may_be_slip ? NULL : options->facts.options, &batch->list,
                          options->list_path != NULL, &batch->spares);
}

static struct error *tidy_packs(struct batch *batch)
{
    entry_vector entries = { 0 };

    vector_for_each (entry, &batch->list.entries)
        vector_push(&entries, entry);
    vector_for_each (entry, &batch->spares.entries)
        vector_push(&entries, entry);

    struct error *error = repack_where_needed(&batch->packer, &entries);
    vector_deinit(&entries);
    return error;
}

static struct error *check_strictly(const struct batch *batch)
{
    vector_for_each (entry, &batch->list.entries) {
        CLEANUP(buffer_deinit) struct buffer message = { 0 };

        if (!entry_has_fault(entry) && !entry->loss)
            continue;
        entry_describe(&message, entry);
        return error_create(ERROR_FAILED, "no result is written, because of --strict and '%s': %s",
                            entry->path, buffer_string(&message));
    }
    if (batch->unit_warnings.len)
        return error_create(ERROR_FAILED, "no result is written, because of --strict: %s",
                            batch->unit_warnings.items[0]);
    return NULL;
}

static struct error *gather(struct batch *batch)
{
    struct error *error = check_state(batch);

    if (!error)
        error = batch->options.merges_shards ? take_shards(batch) : take_archive(batch);
    if (!error) {
        keeping_finish(batch);
        error = batch_check_matches(batch);
    }
    if (error)
        packer_discard(&batch->packer);
    return error;
}

struct error *batch_run(struct batch *batch, const struct batch_options *options)
{
    const struct state *state = &batch->state;
    struct job_facts *facts = &batch->options.facts;

    *batch = (struct batch){ *options, .has_keeping_option = options->facts.keeps || options->forget.len };
    facts->readers = READERS_VERSION;
    batch->options.memory_limit -= MIN_OF(options->memory_limit / 4, PROGRAM_MEMORY);
    batch->options.engine.threads =
        (unsigned)MIN_OF(options->engine.threads, MAX_OF(options->memory_limit / THREAD_MEMORY, 2));
    pthread_mutex_init(&batch->lock, NULL);
    packer_init(&batch->packer, &batch->state, facts, batch->options.memory_limit);

    struct error *error = state_open(&batch->state, options->out, STATE_FOR_JOB);
    facts->keeps |= state->facts.keeps;
    if (error || (error = gather(batch)))
        return error;
    find_spares(batch);
    if ((error = tidy_packs(batch)))
        return error;
    units_by_output(&batch->list, &batch->units);
    units_find_mixed(&batch->list, &batch->units, &batch->unit_warnings);
    if (options->is_strict && (error = check_strictly(batch)))
        return error;
    if (state->version && state->known.entries.len && batch->files_read) {
        batch->has_new_readers = state->facts.readers != facts->readers || state->version != STATE_VERSION;
        batch->has_new_options = !batch->has_new_readers && strcmp(state->facts.options, facts->options) != 0;
    }
    return batch_write_groups(batch);
}

void batch_deinit(struct batch *batch)
{
    state_close(&batch->state);
    if (batch->merged.folder)
        state_close(&batch->merged);
    packer_deinit(&batch->packer);
    entry_list_deinit(&batch->list);
    entry_list_deinit(&batch->spares);
    vector_deinit(&batch->absent_folders);
    vector_deinit(&batch->keeping.results);
    id_map_deinit(&batch->keeping.successors);
    vector_deinit(&batch->other_events);
    vector_deinit(&batch->units);
    vector_deinit(&batch->unit_warnings);
    pthread_mutex_destroy(&batch->lock);
}
