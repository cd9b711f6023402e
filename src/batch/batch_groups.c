#include "batch/batch_groups.h"

#include <stdio.h>
#include <unistd.h>

#include "batch/batch_slips.h"
#include "batch/cache.h"
#include "batch/checksums.h"
#include "batch/percent_code.h"
#include "batch/spill.h"
#include "engine/worker_pool.h"
#include "output/json.h"

/* Strings belong to the batch's list. */
struct spill {
    const char *group, *path;
    bool is_scratch;
};

struct output {
    const char *name, *scratch_path;
};

/* Spills of one group that are merged in one go. The last merge of a group writes its outputs, and an earlier
 * one writes a spill for the next round. */
struct merge {
    size_t first, len;
    bool is_last;
};

struct grouping {
    struct batch *batch;
    VECTOR(struct spill) spills; /* sorted by group */
    VECTOR(struct merge) merges;
    atomic_size_t next_merge;
    VECTOR(struct spill) next_spills; /* guarded by the batch's lock */
    VECTOR(struct output) outputs;    /* likewise */
};

/* Sends the merged stacks of a group to one output per event. */
struct splitter {
    struct grouping *grouping;
    const char *group;
    struct buffer label, path;
    struct output_file file;
};

static struct error *close_event(struct splitter *splitter)
{
    struct error *error = splitter->label.len ? output_file_commit(&splitter->file) : NULL;

    output_file_deinit(&splitter->file);
    return error;
}

static struct error *open_event(struct splitter *splitter, struct slice label)
{
    struct batch *batch = splitter->grouping->batch;
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct error *error = close_event(splitter);

    splitter->label.len = 0;
    if (!error && !percent_is_encoded(label))
        error = error_create(ERROR_FAILED, "a result in '%s/.state' is damaged; remove that folder",
                             batch->options.out);
    if (error || (error = output_file_open_scratch(&splitter->file,
                                                   state_scratch_path(&batch->state, "", &splitter->path))))
        return error;
    buffer_append(&splitter->label, label);
    buffer_printf(&name, "%s%.*s.folded", splitter->group, SLICE_ARGS(label));
    pthread_mutex_lock(&batch->lock);
    vector_push(&splitter->grouping->outputs,
                (struct output){ entry_list_keep(&batch->list, buffer_string(&name)),
                                 entry_list_keep(&batch->list, buffer_string(&splitter->path)) });
    pthread_mutex_unlock(&batch->lock);
    return NULL;
}

static struct error *split_by_event(void *context, struct slice stack, uint64_t weight)
{
    struct splitter *splitter = context;
    struct slice label = slice_take_until(&stack, ';');
    struct error *error =
        label.len && slice_equal(label, buffer_slice(&splitter->label)) ? NULL : open_event(splitter, label);

    if (!error)
        spill_append_line(&splitter->file, stack, weight);
    return error;
}

static struct error *merge_spills(struct grouping *grouping, struct merge merge)
{
    struct batch *batch = grouping->batch;
    const struct spill *spills = grouping->spills.items + merge.first;
    CLEANUP(memory_release) const char **paths = memory_zeroed(merge.len, sizeof(*paths));
    struct splitter splitter = { grouping, spills->group };
    struct error *error;

    for (size_t i = 0; i < merge.len; i++)
        paths[i] = spills[i].path;
    if (merge.is_last) {
        error = spill_merge(paths, merge.len, (struct spill_sink){ split_by_event, &splitter });
        error_keep_first(&error, close_event(&splitter));
    } else {
        error = spill_merge_into(paths, merge.len, state_scratch_path(&batch->state, ".zst", &splitter.path),
                                 SPILL_EXACT);
        pthread_mutex_lock(&batch->lock);
        vector_push(&grouping->next_spills,
                    (struct spill){ spills->group,
                                    entry_list_keep(&batch->list, buffer_string(&splitter.path)), true });
        pthread_mutex_unlock(&batch->lock);
    }
    for (size_t i = 0; i < merge.len; i++) {
        if (spills[i].is_scratch)
            unlink(spills[i].path);
    }
    buffer_deinit(&splitter.label);
    buffer_deinit(&splitter.path);
    return error;
}

static void work(void *context)
{
    struct grouping *grouping = context;

    for (size_t i; (i = grouping->next_merge++) < grouping->merges.len;) {
        if (!batch_check(grouping->batch, merge_spills(grouping, grouping->merges.items[i])))
            return;
    }
}

static int compare_groups(const void *left, const void *right)
{
    return strcmp(((const struct spill *)left)->group, ((const struct spill *)right)->group);
}

static void merge_round(struct grouping *grouping)
{
    size_t fan_in = batch_fan_in(grouping->batch);

    vector_sort(&grouping->spills, compare_groups);
    grouping->merges.len = 0;
    grouping->next_merge = 0;
    for (size_t first = 0, end = 0; first < grouping->spills.len; first = end) {
        while (end < grouping->spills.len &&
               !compare_groups(&grouping->spills.items[first], &grouping->spills.items[end]))
            end++;
        for (size_t part = first; part < end; part += fan_in)
            vector_push(&grouping->merges,
                        (struct merge){ part, MIN_OF(fan_in, end - part), end - first <= fan_in });
    }
    batch_check(grouping->batch, worker_pool_run(&(struct pool_task){ grouping->batch->options.engine.threads,
                                                                      work, .context = grouping }));
    grouping->spills.len = 0;
    vector_for_each (spill, &grouping->next_spills)
        vector_push(&grouping->spills, *spill);
    grouping->next_spills.len = 0;
}

static json_t *text_or_null(const char *text)
{
    return *text ? json_from_slice(slice_from_string(text)) : json_null();
}

static struct error *write_ledger(struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    vector_for_each (entry, &batch->list.entries) {
        json_append(&text,
                    json_pack("{so ss so so so}", "path", json_from_slice(slice_from_string(entry->path)),
                              "status", entry_status_names[entry->status], "format",
                              text_or_null(entry->format), "samples", json_from_count(entry->samples),
                              "message", json_from_slice(slice_from_string(entry->message))));
        buffer_append_byte(&text, '\n');
    }
    return state_replace_file(&batch->state, STATE_LEDGER, buffer_slice(&text));
}

/* For a program that adds up the outputs of shards itself, as scripts/spark_batch.py does. */
static struct error *write_units(struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    vector_for_each (unit, &batch->units)
        buffer_printf(&text, "%s\t%s\n", unit->output, unit->unit);
    return state_replace_file(&batch->state, ".state/units.tsv", buffer_slice(&text));
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Also removes the folders above the output that are then empty. */
static void remove_output(const char *out, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    buffer_printf(&path, "%s/%s", out, name);
    unlink(buffer_string(&path));
    for (char *slash; (slash = strrchr(path.data + strlen(out) + 1, '/'));) {
        *slash = '\0';
        rmdir(path.data);
    }
}

static struct error *move_outputs(struct grouping *grouping)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    vector_for_each (output, &grouping->outputs) {
        path.len = 0;
        buffer_printf(&path, "%s/%s", grouping->batch->options.out, output->name);
        if (!output_make_folders(buffer_string(&path)) || rename(output->scratch_path, path.data))
            return error_create(ERROR_FAILED, "cannot write '%s': %m", path.data);
    }
    return NULL;
}

static struct error *prune_state(struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    CLEANUP(entry_list_deinit) struct entry_list spares = { 0 };
    /* A shard with no matching file cannot know whether its options are mistyped. So it keeps the results
     * stored under other options, which the corrected job would need. */
    bool may_be_slip = options->manifest.shard_count > 1 && !batch_has_match(batch);

    if (!options->merges_shards)
        cache_find_spares(&batch->state, may_be_slip ? NULL : options->manifest.options, &batch->list,
                          options->list_path != NULL, &spares);
    return state_keep_only(&batch->state, &batch->list, &spares);
}

static struct error *publish(struct grouping *grouping, const char *digest)
{
    struct batch *batch = grouping->batch;
    struct manifest manifest = batch->options.manifest;
    string_vector *names = &manifest.outputs;

    *names = (string_vector){ 0 };
    vector_reserve(names, grouping->outputs.len + 1);
    names->items = memory_checked(names->items);
    vector_for_each (output, &grouping->outputs)
        vector_push(names, output->name);
    vector_sort(names, compare_strings);

    /* Whenever the job dies, the manifest names every file that the next one may have to remove. */
    size_t count = batch->files_written = names->len;
    vector_for_each (old, &batch->state.manifest.outputs) {
        if (!count || !bsearch(old, names->items, count, sizeof(*old), compare_strings))
            vector_push(names, *old);
    }
    manifest.digest = "";

    struct error *error = state_write_manifest(&batch->state, &manifest);
    if (!error)
        error = write_units(batch);
    if (!error)
        error = write_ledger(batch);
    if (!error)
        error = move_outputs(grouping);
    for (; !error && names->len > count; names->len--)
        remove_output(batch->options.out, *vector_last(names));
    if (!error)
        error = prune_state(batch);
    if (!error)
        error = checksums_write(&batch->state, names);
    manifest.digest = digest;
    if (!error)
        error = state_write_manifest(&batch->state, &manifest);
    vector_deinit(names);
    return error;
}

struct error *batch_write_groups(struct batch *batch, const char *digest)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    struct grouping grouping = { batch };

    vector_for_each (entry, &batch->list.entries) {
        if (!entry->result_size || !entry_counts(entry))
            continue;
        state_result_path(&batch->state, entry->id, &path);
        vector_push(&grouping.spills,
                    (struct spill){ entry->group, entry_list_keep(&batch->list, buffer_string(&path)) });
    }
    while (grouping.spills.len && !batch->error)
        merge_round(&grouping);

    struct error *error = batch->error ? batch->error : publish(&grouping, digest);
    vector_deinit(&grouping.spills);
    vector_deinit(&grouping.merges);
    vector_deinit(&grouping.next_spills);
    vector_deinit(&grouping.outputs);
    return error;
}
