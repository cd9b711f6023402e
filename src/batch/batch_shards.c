#include "batch/batch_shards.h"

#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/threshold.h"

static struct error *copy_result(struct batch *batch, const struct state *shard, struct entry *entry)
{
    CLEANUP(buffer_deinit) struct buffer from = { 0 };
    CLEANUP(buffer_deinit) struct buffer to = { 0 };

    if (state_has_result(&batch->state, entry) && entry->is_lasting)
        return NULL;
    if (!state_has_result(shard, entry))
        return error_create(ERROR_FAILED, "the shard in '%s' lacks a result; run it again", shard->folder);

    CLEANUP(descriptor_close)
    int source = open(state_result_path(shard, entry->id, &from), O_RDONLY | O_CLOEXEC);
    CLEANUP(descriptor_close)
    int target = source < 0 ? -1
                            : open(state_scratch_path(&batch->state, "", &to),
                                   O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    ssize_t count = target < 0 ? -1 : 1;

    while (count > 0)
        count = sendfile(target, source, NULL, THRESHOLD(64 * MIB, 100));
    if (count < 0)
        return error_create(ERROR_FAILED, "cannot copy '%s': %m", from.data);
    return state_take_result(&batch->state, to.data, entry);
}

static const char *find_mismatch(const struct manifest *first, const struct manifest *other)
{
    if (first->shard_count != other->shard_count)
        return "another number of shards";
    if (strcmp(first->options, other->options) != 0)
        return "other folding options";
    if (strcmp(first->layout.pattern, other->layout.pattern) != 0 ||
        strcmp(first->layout.group_by, other->layout.group_by) != 0)
        return "another --layout or --group-by";
    return NULL;
}

static struct error *take_shard(struct batch *batch, const char *folder, struct manifest *first,
                                struct id_map *seen)
{
    CLEANUP(state_close) struct state shard;
    struct error *error = state_open(&shard, folder, true);
    struct manifest *own = &shard.manifest;
    CLEANUP(buffer_deinit) struct buffer options = { 0 };
    char digest[33];

    if (error)
        return error;
    if (!*own->digest)
        return error_create(ERROR_FAILED, "the shard in '%s' has not finished; run it again", folder);
    state_make_digest(own, &shard.known, digest);
    if (strcmp(digest, own->digest) != 0)
        return error_create(ERROR_FAILED, "the shard in '%s' has a damaged journal; run it again", folder);
    batch->options.normalise_options(&options, own->options);
    own->options = buffer_string(&options);
    batch->options.manifest.readers = MIN_OF(batch->options.manifest.readers, own->readers);
    if (!seen->len)
        *first = (struct manifest){ entry_list_keep(&batch->list, own->options),
                                    { entry_list_keep(&batch->list, own->layout.pattern),
                                      entry_list_keep(&batch->list, own->layout.group_by) },
                                    0,
                                    own->shard_count };
    if (find_mismatch(first, own))
        return error_create(ERROR_FAILED, "the shard in '%s' was made with %s", folder,
                            find_mismatch(first, own));
    if (id_map_get(seen, own->shard))
        return error_create(ERROR_FAILED, "shard %u/%u is given twice, the second time as '%s'", own->shard,
                            own->shard_count, folder);
    id_map_intern(seen, own->shard, 1);
    vector_for_each (known, &shard.known.entries) {
        struct entry entry = *known;

        if (entry.result_size && (error = copy_result(batch, &shard, &entry)))
            return error;
        entry.path = entry_list_keep(&batch->list, entry.path);
        entry.format = entry_list_keep(&batch->list, entry.format);
        entry.message = entry_list_keep(&batch->list, entry.message);
        entry.units = entry_list_keep(&batch->list, entry.units);
        vector_push(&batch->list.entries, entry);
    }
    return NULL;
}

struct error *batch_take_shards(struct batch *batch)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    struct manifest *manifest = &batch->options.manifest, first = *manifest;
    struct error *error = NULL;

    for (size_t i = 0; i < batch->options.folders->len && !error; i++)
        error = take_shard(batch, batch->options.folders->items[i], &first, &seen);
    for (unsigned shard = 0; shard < first.shard_count && !error; shard++) {
        if (!id_map_get(&seen, shard))
            error = error_create(ERROR_FAILED, "shard %u/%u is missing", shard, first.shard_count);
    }
    if (error)
        return error;

    const char *repeated = entry_list_sort(&batch->list);
    if (repeated)
        return error_create(ERROR_FAILED, "'%s' lies in two shards, so they are not of one archive",
                            repeated);
    if ((*manifest->options && strcmp(manifest->options, first.options) != 0) ||
        (*manifest->layout.pattern && strcmp(manifest->layout.pattern, first.layout.pattern) != 0))
        return error_create(ERROR_USAGE,
                            "the shards were made with other folding options or another --layout");
    manifest->options = first.options;
    manifest->layout.pattern = first.layout.pattern;
    if (!*manifest->layout.group_by)
        manifest->layout.group_by = first.layout.group_by;
    return layout_check(&manifest->layout);
}

struct error *batch_blame_shard(const struct batch *batch, struct error *error)
{
    vector_for_each (entry, &batch->list.entries) {
        if (state_has_result(&batch->state, entry))
            continue;
        error_destroy(error);
        return error_create(ERROR_FAILED,
                            "the stored stacks of '%s' are damaged; remove '.state/results/%s.zst' "
                            "from the shard that has it, and run that shard again",
                            entry->path, entry->id);
    }
    return error;
}
