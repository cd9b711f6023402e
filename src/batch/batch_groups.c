#include "batch/batch_groups.h"

#include <stdio.h>
#include <unistd.h>

#include "batch/checksums.h"
#include "batch/group_sums.h"
#include "output/json.h"
#include "output/output_file.h"
#include "store/catalogue.h"

static json_t *text_or_null(const char *text)
{
    return *text ? json_from_slice(slice_from_string(text)) : json_null();
}

static void append_ledger_line(struct buffer *out, const struct entry *entry)
{
    CLEANUP(buffer_deinit) struct buffer message = { 0 };

    entry_describe(&message, entry);
    json_append(out, json_pack("{so ss so so so}", "path", json_from_slice(slice_from_string(entry->path)),
                               "status", entry_ledger_status(entry), "format", text_or_null(entry->format),
                               "samples", json_from_count(entry->loss ? 0 : entry->samples), "message",
                               json_from_slice(buffer_slice(&message))));
    buffer_append_byte(out, '\n');
}

static struct error *write_ledger(struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    vector_for_each (entry, &batch->list.entries)
        append_ledger_line(&text, entry);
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

static struct error *move_outputs(const char *out, const group_output_vector *outputs)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    vector_for_each (output, outputs) {
        path.len = 0;
        buffer_printf(&path, "%s/%s", out, output->name);
        if (!output_make_folders(buffer_string(&path)) || rename(output->scratch_path, path.data))
            return error_create(ERROR_FAILED, "cannot write '%s': %m", path.data);
    }
    return NULL;
}

static struct error *publish(struct batch *batch, const group_output_vector *outputs, struct slice catalogue,
                             const char *digest)
{
    struct state *state = &batch->state;
    string_vector names = { 0 };

    vector_for_each (output, outputs)
        vector_push(&names, output->name);
    vector_sort(&names, compare_strings);

    /* Whenever the job dies, the manifest names every file that the next one may have to remove. */
    size_t count = batch->files_written = names.len;
    vector_for_each (old, &state->manifest.outputs) {
        if (!count || !bsearch(old, names.items, count, sizeof(*old), compare_strings))
            vector_push(&names, *old);
    }

    struct error *error = state_mark_unfinished(state);
    if (!error)
        error = state_commit(state, catalogue);
    if (!error)
        error = state_write_manifest(state, "", &names);
    if (!error)
        error = write_units(batch);
    if (!error)
        error = write_ledger(batch);
    if (!error)
        error = move_outputs(batch->options.out, outputs);
    for (; !error && names.len > count; names.len--)
        remove_output(batch->options.out, *vector_last(&names));
    if (!error)
        error = checksums_write(state, &names);
    if (!error)
        error = state_write_manifest(state, digest, &names);
    vector_deinit(&names);
    return error;
}

/* The catalogue does not say which stored stacks are lost, as they may be restored. */
static void make_digest(const struct batch *batch, struct buffer *catalogue, char *digest)
{
    size_t len = catalogue->len;

    vector_for_each (entry, &batch->list.entries) {
        if (entry->loss)
            append_ledger_line(catalogue, entry);
    }
    entry_hash(buffer_slice(catalogue), digest);
    catalogue->len = len;
}

struct error *batch_write_groups(struct batch *batch)
{
    const struct state *state = &batch->state;
    CLEANUP(buffer_deinit) struct buffer catalogue = { 0 };
    group_output_vector outputs = { 0 };
    char digest[33];
    struct error *error = catalogue_encode(&catalogue, &batch->options.facts, &batch->list, &batch->spares);

    if (error)
        return error;
    make_digest(batch, &catalogue, digest);
    batch->files_written = state->manifest.outputs.len;
    if (state->is_from_copy || strcmp(digest, state->manifest.digest) != 0 ||
        !checksums_hold(state, &state->manifest.outputs)) {
        /* A shard that has only what is new cannot add up its groups. */
        error = batch->options.merged_path ? NULL : group_sums_write(batch, &outputs);
        if (!error)
            error = publish(batch, &outputs, buffer_slice(&catalogue), digest);
    }
    if (!error)
        state_collect_garbage(state, &batch->list, &batch->spares);
    vector_deinit(&outputs);
    return error;
}
