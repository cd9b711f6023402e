#include "batch/batch_slips.h"

/* Whether a job in which no file counts would remove something of value. Stored stacks that no output was
 * made from, as after a job that was killed, are worth refusing for unless a file has failed: that needs a
 * ledger. */
static bool has_results_to_lose(const struct batch *batch)
{
    if (batch->keeping.forgotten)
        return false;
    if (batch->state.manifest.outputs.len)
        return true;
    vector_for_each (entry, &batch->list.entries) {
        if (entry->status == ENTRY_FAILED)
            return false;
    }
    vector_for_each (entry, &batch->state.known.entries) {
        if (entry->parts)
            return true;
    }
    return false;
}

static bool is_one_of_several_shards(const struct batch *batch)
{
    return batch->options.facts.shard_count > 1 || batch->options.merged_path;
}

/* Ranks the files for the error message: a failed one explains the most, and one that was never opened the
 * least. */
static int worth_as_example(const struct entry *entry)
{
    return entry->status == ENTRY_FAILED ? 2 : *entry->id != 0;
}

static struct error *refuse_without_files(const struct batch *batch)
{
    const struct batch_options *options = &batch->options;
    const struct entry *example = NULL;
    CLEANUP(buffer_deinit) struct buffer cause = { 0 };

    vector_for_each (entry, &batch->list.entries) {
        if (!example || worth_as_example(entry) > worth_as_example(example))
            example = entry;
    }
    if (example)
        buffer_printf(&cause, "no file counts, of %zu (such as '%s': %s)", batch->list.entries.len,
                      example->path, example->message);
    else if (options->merges_shards)
        buffer_append_string(&cause, "the shards hold no file");
    else
        buffer_append_string(&cause, options->list_path ? "the list names no file"
                                                        : "the archive holds no file (is it mounted?)");
    return error_create(ERROR_FAILED, "%s, so the results in '%s' stay as they are; %s",
                        buffer_string(&cause), options->out,
                        !options->facts.keeps     ? "to start afresh, remove that folder"
                        : batch->keeping.has_kept ? "to go on with only the kept ones, add --keep"
                                                  : "does --layout fit the files that it keeps?");
}

static bool had_results_from(const struct state *state, const char *folder)
{
    CLEANUP(buffer_deinit) struct buffer archive = { 0 };
    struct stat own, other;

    if (stat(folder, &own) != 0)
        return false;
    vector_for_each (entry, &state->known.entries) {
        struct slice base = { entry->path, entry->base_len };

        if (!entry->parts || entry->is_spare || entry->is_kept || !base.len ||
            slice_equal(base, buffer_slice(&archive)))
            continue;
        archive.len = 0;
        buffer_append(&archive, base);
        if (!stat(buffer_string(&archive), &other) && own.st_dev == other.st_dev &&
            own.st_ino == other.st_ino)
            return true;
    }
    return false;
}

struct error *batch_check_listing(struct batch *batch, const string_vector *empty_folders)
{
    bool has_results = has_results_to_lose(batch), has_files = false;

    vector_for_each (entry, &batch->list.entries)
        has_files |= entry->status == ENTRY_UNREAD;
    if (has_results && !has_files && !(batch->has_keeping_option && batch->keeping.has_kept))
        return refuse_without_files(batch);
    vector_for_each (folder, empty_folders) {
        const struct state *state =
            had_results_from(&batch->merged, *folder) ? &batch->merged : &batch->state;

        if (!batch->has_keeping_option && had_results_from(state, *folder))
            return error_create(
                ERROR_FAILED,
                "'%s' holds no file (is it mounted?), so the results in '%s' stay as they are; "
                "%s",
                *folder, state->folder,
                state->facts.keeps ? "to go on with its results as kept ones, add --keep"
                                   : "to forget its files, run once without it");
    }
    batch->holds_back_state = !is_one_of_several_shards(batch) && !batch->keeping.has_kept &&
                              (has_results || batch->options.engine.options->event_filter);
    return NULL;
}

bool batch_is_match(const struct batch *batch, const struct entry *entry)
{
    return batch->options.engine.options->event_filter
               ? entry->event == ENTRY_EVENT_WANTED && entry_counts(entry)
               : entry_counts(entry);
}

bool batch_has_match(const struct batch *batch)
{
    vector_for_each (entry, &batch->list.entries) {
        if (batch_is_match(batch, entry))
            return true;
    }
    return false;
}

bool batch_lacks_event(const struct batch *batch)
{
    enum entry_event best = ENTRY_EVENT_NONE;

    vector_for_each (entry, &batch->list.entries) {
        if (entry_counts(entry) || entry->event == ENTRY_EVENT_WANTED)
            best = MAX_OF(best, entry->event);
    }
    return best == ENTRY_EVENT_OTHER;
}

static struct error *refuse_event_filter(const struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer others = { 0 };
    const char *filter = batch->options.engine.options->event_filter;

    vector_for_each (name, &batch->other_events)
        buffer_printf(&others, "%s'%s'", others.len ? ", " : "; there are samples of ", *name);
    vector_for_each (entry, &batch->list.entries) {
        if (entry->status == ENTRY_FAILED) {
            buffer_printf(&others, "; it may be in a file that failed, such as '%s': %s", entry->path,
                          entry->message);
            break;
        }
    }
    if (!filter)
        return error_create(ERROR_FAILED,
                            "no file has the event of the shards' --event-filter, so no result is written%s",
                            buffer_string(&others));
    return error_create(ERROR_FAILED, "no file has the event '%s', so no result is written%s", filter,
                        buffer_string(&others));
}

struct error *batch_check_matches(const struct batch *batch)
{
    if (is_one_of_several_shards(batch))
        return NULL;
    if (batch_lacks_event(batch) && !batch->keeping.forgotten)
        return refuse_event_filter(batch);
    vector_for_each (entry, &batch->list.entries) {
        if (entry->is_kept || (entry_counts(entry) && entry->event != ENTRY_EVENT_OTHER))
            return NULL;
    }
    return has_results_to_lose(batch) ? refuse_without_files(batch) : NULL;
}
