#include "batch/batch.h"

#include <inttypes.h>
#include <limits.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/hash.h"
#include "base/threshold.h"
#include "batch/archive.h"
#include "batch/journal.h"
#include "batch/run_merge.h"

#define FAN_IN_MAX THRESHOLD(64, 3)

size_t batch_fan_in(const struct batch *batch)
{
    size_t threads = batch->options.engine.threads,
           fan_in = batch->options.memory_limit / 2 / threads / RUN_MEMORY;
    struct rlimit files = { 1024, 1024 };

    getrlimit(RLIMIT_NOFILE, &files);
    fan_in = MIN_OF(fan_in, files.rlim_cur / 2 / threads);
    return MAX_OF(MIN_OF(fan_in, FAN_IN_MAX), 2);
}

bool batch_check(struct batch *batch, struct error *error)
{
    pthread_mutex_lock(&batch->lock);
    error_keep_first(&batch->error, error);

    bool goes_on = !batch->error;
    pthread_mutex_unlock(&batch->lock);
    return goes_on;
}

/* By the path below the archive, which is the same wherever that is mounted. */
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

static void recall_known_files(struct batch *batch)
{
    const struct entry_list *known = &batch->state.known;
    CLEANUP(buffer_deinit) struct buffer identity = { 0 };
    CLEANUP(id_map_deinit) struct id_map indexes = { 0 };

    /* Of two lines for one file, the later counts. */
    for (size_t i = known->entries.len; i-- > 0;)
        id_map_intern(&indexes, hash_slice(slice_from_string(known->entries.items[i].id)), (uint32_t)i + 1);
    vector_for_each (entry, &batch->list.entries) {
        if (entry->status != ENTRY_UNREAD)
            continue;
        identity.len = 0;
        buffer_printf(&identity, "%s%c%s%c%" PRIu64 " %" PRIu64, batch->options.manifest.options, 0,
                      entry->path, 0, entry->size, entry->time);
        entry_hash(buffer_slice(&identity), entry->id);

        uint32_t index = id_map_get(&indexes, hash_slice(slice_from_string(entry->id)));
        struct entry old = index ? known->entries.items[index - 1] : (struct entry){ 0 };
        if (old.is_lasting && !strcmp(old.id, entry->id) && !strcmp(old.path, entry->path) &&
            state_has_result(&batch->state, &old)) {
            old.group = entry->group;
            old.base_len = entry->base_len;
            *entry = old;
        }
    }
}

static void make_digest(const struct batch *batch, char *digest)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    const struct manifest *manifest = &batch->options.manifest;

    buffer_printf(&text, "%s\n%s\n%s\n%u/%u\n", manifest->options, manifest->layout.pattern,
                  manifest->layout.group_by, manifest->shard, manifest->shard_count);
    entry_hash(buffer_slice(&text), digest);
    vector_for_each (entry, &batch->list.entries) {
        text.len = 0;
        buffer_append_string(&text, digest);
        journal_append(&text, entry);
        entry_hash(buffer_slice(&text), digest);
    }
}

static bool is_there(const struct batch *batch, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    buffer_printf(&path, "%s/%s", batch->options.out, name);
    return !access(buffer_string(&path), F_OK);
}

static bool is_up_to_date(const struct batch *batch, const char *digest)
{
    const struct manifest *old = &batch->state.manifest;
    bool is_whole = !strcmp(digest, old->digest) && is_there(batch, "ledger.jsonl");

    vector_for_each (output, &old->outputs)
        is_whole = is_whole && is_there(batch, *output);
    return is_whole;
}

/* Until the job has ended, the folder must not pass for a finished shard. */
static struct error *mark_unfinished(struct batch *batch)
{
    struct manifest *old = &batch->state.manifest;

    old->digest = "";
    if (batch->state.is_new)
        old->options = batch->options.manifest.options;
    return state_write_manifest(&batch->state, old);
}

static struct error *take_archive(struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    struct error *error = archive_list(&batch->list, options->folders, options->list_path, options->out);
    bool has_new_files = false;

    if (error)
        return error;
    keep_own_shard(batch);
    assign_groups(batch);
    recall_known_files(batch);
    vector_for_each (entry, &batch->list.entries)
        has_new_files |= entry->status == ENTRY_UNREAD;
    if (has_new_files && !(error = mark_unfinished(batch)))
        error = batch_read_files(batch);
    return error;
}

static struct error *check_strictly(const struct batch *batch)
{
    vector_for_each (entry, &batch->list.entries) {
        if (entry->status != ENTRY_SKIPPED && *entry->message)
            return error_create(ERROR_FAILED, "no result is written, because of --strict and '%s': %s",
                                entry->path, entry->message);
    }
    return NULL;
}

struct error *batch_run(struct batch *batch, const struct batch_options *options)
{
    char digest[33];

    *batch = (struct batch){ *options };
    pthread_mutex_init(&batch->lock, NULL);

    struct error *error = state_open(&batch->state, options->out, false);
    if (!error)
        error = options->merges_shards ? batch_take_shards(batch) : take_archive(batch);
    if (!error && options->merges_shards)
        assign_groups(batch);
    if (!error && options->is_strict)
        error = check_strictly(batch);
    if (error)
        return error;
    batch->has_new_options = !batch->state.is_new && batch->state.known.entries.len &&
                             strcmp(batch->state.manifest.options, batch->options.manifest.options) != 0;
    make_digest(batch, digest);
    batch->files_written = batch->state.manifest.outputs.len;
    return is_up_to_date(batch, digest) ? NULL : batch_write_groups(batch, digest);
}

void batch_deinit(struct batch *batch)
{
    state_close(&batch->state);
    entry_list_deinit(&batch->list);
    pthread_mutex_destroy(&batch->lock);
}
