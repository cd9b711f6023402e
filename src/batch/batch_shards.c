#include "batch/batch_shards.h"

#include "base/hash.h"
#include "batch/repack.h"
#include "store/format_1.h"

struct joining {
    struct batch *batch;
    struct job_facts first;
    struct id_map shards;
    struct id_map own_results; /* the merged folder's entries by id, plus 1 */
};

static const char *find_mismatch(const struct job_facts *first, const struct job_facts *other)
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

static struct error *check_shard(struct joining *joining, const struct state *shard, const char *options)
{
    struct batch *batch = joining->batch;
    struct job_facts facts = shard->facts, *own = &facts;

    if (!shard->version || !*shard->manifest.digest)
        return error_create(ERROR_FAILED, "the shard in '%s' has not finished; run it again", shard->folder);
    if (shard->version == 1 && !format_1_has_digest(&shard->known, own, shard->manifest.digest))
        return error_create(ERROR_FAILED, "the shard in '%s' has a damaged journal; run it again",
                            shard->folder);
    facts.options = options;
    if (!joining->shards.len)
        joining->first = (struct job_facts){ entry_list_keep(&batch->list, own->options),
                                             { entry_list_keep(&batch->list, own->layout.pattern),
                                               entry_list_keep(&batch->list, own->layout.group_by) },
                                             0,
                                             own->shard_count };
    if (find_mismatch(&joining->first, own))
        return error_create(ERROR_FAILED, "the shard in '%s' was made with %s", shard->folder,
                            find_mismatch(&joining->first, own));
    if (id_map_get(&joining->shards, own->shard))
        return error_create(ERROR_FAILED, "shard %u/%u is given twice, the second time as '%s'", own->shard,
                            own->shard_count, shard->folder);
    id_map_intern(&joining->shards, own->shard, 1);
    return NULL;
}

static uint64_t id_key(const struct entry *entry)
{
    return hash_slice(slice_from_string(entry->id));
}

/* Gives the shard's entries parts in the merged folder: those that it has, or copies. */
static struct error *copy_results(struct joining *joining, struct state *shard)
{
    struct batch *batch = joining->batch;
    entry_vector missing = { 0 };

    vector_for_each (entry, &shard->known.entries) {
        uint32_t index = id_map_get(&joining->own_results, id_key(entry));
        const struct entry *own = index ? &batch->state.known.entries.items[index - 1] : NULL;

        if (entry->is_spare || entry->is_pending)
            continue;
        if (own && entry->is_borrowed) {
            entry->parts = own->parts;
            entry->loss = own->loss;
            entry->is_lasting = !own->loss;
        } else if (own && entry->parts && entry->is_lasting && own->is_lasting && !own->loss) {
            entry->parts = own->parts;
        } else if (entry->parts) {
            vector_push(&missing, entry);
        }
    }

    struct error *error = repack_all(&batch->packer, &missing);
    vector_deinit(&missing);
    return error;
}

/* For a result that is lost: a part in a pack that the merged folder lacks, so that it stays a named loss. */
static const struct part *missing_part(struct batch *batch)
{
    struct pack *pack = entry_list_allocate(&batch->list, sizeof(*pack));
    struct part *part = entry_list_allocate(&batch->list, sizeof(*part));

    *pack = (struct pack){ batch->options.out, "0" };
    part->pack = pack;
    return part;
}

static struct error *add_entry(struct joining *joining, const char *folder, struct entry entry)
{
    struct entry_list *list = &joining->batch->list;
    CLEANUP(buffer_deinit) struct buffer cause = { 0 };

    if (entry.is_borrowed && !entry.parts)
        return error_create(
            ERROR_FAILED,
            "the shard in '%s' has left '%s' to the folder of --known, and '%s' lacks it; run "
            "it again with --known for that folder",
            folder, entry.path, joining->batch->options.out);
    if (entry.loss && !entry.is_kept && !entry.is_borrowed) {
        entry_describe_loss(&cause, &entry);
        return error_create(ERROR_FAILED, "the shard in '%s' lacks '%s', as %s; run it again", folder,
                            entry.path, buffer_string(&cause));
    }
    if (entry.loss && entry.is_kept)
        entry.parts = missing_part(joining->batch);
    entry.is_borrowed = false;
    entry.path = entry_list_keep(list, entry.path);
    entry.format = entry_list_keep(list, entry.format);
    entry.message = entry_list_keep(list, entry.message);
    entry.units = entry_list_keep(list, entry.units);
    entry.options = joining->first.options;
    entry.keys = "";
    vector_push(&list->entries, entry);
    return NULL;
}

static struct error *take_shard(struct joining *joining, const char *folder)
{
    struct batch *batch = joining->batch;
    CLEANUP(state_close) struct state shard;
    CLEANUP(buffer_deinit) struct buffer options = { 0 };
    struct error *error = state_open(&shard, folder, STATE_FOR_MERGE);

    if (error)
        return error;
    batch->options.normalise_options(&options, shard.facts.options);
    if ((error = check_shard(joining, &shard, buffer_string(&options))) ||
        (error = copy_results(joining, &shard)))
        return error;
    batch->options.facts.readers = MIN_OF(batch->options.facts.readers, shard.facts.readers);
    batch->options.facts.keeps |= shard.facts.keeps;
    vector_for_each (entry, &shard.known.entries) {
        if (!error && !entry->is_spare && !entry->is_pending)
            error = add_entry(joining, folder, *entry);
    }
    return error;
}

/* Once the number of shards has changed, a file that has left the archive may be kept by two. */
static void drop_repeated_kept_files(struct entry_list *list)
{
    CLEANUP(id_map_deinit) struct id_map seen = { 0 };
    size_t left = 0;

    vector_for_each (entry, &list->entries) {
        if (!entry->is_kept)
            id_map_intern(&seen, hash_slice(slice_from_string(entry->path)), 1);
    }
    vector_for_each (entry, &list->entries) {
        uint64_t key = hash_slice(slice_from_string(entry->path));

        if (entry->is_kept && id_map_get(&seen, key))
            continue;
        id_map_intern(&seen, key, 1);
        list->entries.items[left++] = *entry;
    }
    list->entries.len = left;
}

static struct error *take_all(struct joining *joining)
{
    const struct batch *batch = joining->batch;
    struct error *error = NULL;

    /* Of two entries for one file, the later counts. */
    for (uint32_t i = (uint32_t)batch->state.known.entries.len; i-- > 0;) {
        const struct entry *own = &batch->state.known.entries.items[i];

        if (own->parts && !(own->parts->pack->flags & PACK_IS_TEXT))
            id_map_intern(&joining->own_results, id_key(own), i + 1);
    }
    for (size_t i = 0; i < batch->options.folders->len && !error; i++)
        error = take_shard(joining, batch->options.folders->items[i]);
    for (unsigned shard = 0; shard < joining->first.shard_count && !error; shard++) {
        if (!id_map_get(&joining->shards, shard))
            error = error_create(ERROR_FAILED, "shard %u/%u is missing", shard, joining->first.shard_count);
    }
    id_map_deinit(&joining->shards);
    id_map_deinit(&joining->own_results);
    return error;
}

struct error *batch_take_shards(struct batch *batch)
{
    struct job_facts *facts = &batch->options.facts;
    struct joining joining = { batch, *facts };
    const struct job_facts *first = &joining.first;
    struct error *error = take_all(&joining);

    if (error || (error = packer_flush(&batch->packer)))
        return error;
    drop_repeated_kept_files(&batch->list);

    const char *repeated = entry_list_sort(&batch->list);
    if (repeated)
        return error_create(ERROR_FAILED, "'%s' lies in two shards, so they are not of one archive",
                            repeated);
    if ((*facts->options && strcmp(facts->options, first->options) != 0) ||
        (*facts->layout.pattern && strcmp(facts->layout.pattern, first->layout.pattern) != 0))
        return error_create(ERROR_USAGE,
                            "the shards were made with other folding options or another --layout");
    facts->options = first->options;
    facts->layout.pattern = first->layout.pattern;
    if (!*facts->layout.group_by)
        facts->layout.group_by = first->layout.group_by;
    return layout_check(&facts->layout);
}
