#include "batch/batch_read.h"

#include <inttypes.h>

#include "base/threshold.h"
#include "batch/batch_slips.h"
#include "batch/file_result.h"
#include "profile/remarks.h"

#define NAME_MEMORY_MIN THRESHOLD(2 * MIB, KIB)
/* Bytes per node of a stack tree at worst, just after its arrays have doubled. This includes the node's tally
 * and its share of the tree's and the writer's indexes. */
#define NODE_MEMORY 96
#define OTHER_EVENTS_NAMED 5

/* A file that is being read. */
struct reading {
    struct entry *entry;
    struct file_result stacks;
    uint64_t samples;
    struct buffer units;    /* see units.h */
    struct outcome outcome; /* of symbolising, renaming and filtering its stacks */
};

struct unread_files {
    struct batch *batch;
    VECTOR(struct entry *) entries;
    string_vector paths;
    struct reading **readings; /* by file; NULL before it has stacks, and after its end */
    atomic_bool has_failed;
};

static struct reading *reading_of(struct unread_files *files, size_t index)
{
    if (!files->readings[index]) {
        files->readings[index] = memory_new(struct reading);
        files->readings[index]->entry = files->entries.items[index];
    }
    return files->readings[index];
}

static void end_reading(struct unread_files *files, size_t index)
{
    struct reading *reading = files->readings[index];

    if (!reading)
        return;
    file_result_deinit(&reading->stacks);
    buffer_deinit(&reading->units);
    outcome_deinit(&reading->outcome);
    free(reading);
    files->readings[index] = NULL;
}

/* Symbolises, renames and filters the stacks. False if the file is refused. */
static bool finish(struct batch *batch, struct reading *reading, struct profile *profile)
{
    error_keep_first(&reading->outcome.refusal,
                     finish_profile(profile, &batch->options.finish, &reading->outcome));
    error_keep_first(&reading->outcome.refusal, profile_check_events(profile));
    reading->samples += profile_total(profile).samples;
    return !reading->outcome.refusal;
}

static void take_overflow(void *context, size_t index, const struct format *format, struct profile *profile)
{
    struct unread_files *files = context;
    struct batch *batch = files->batch;
    struct reading *reading = reading_of(files, index);

    if (batch_check(batch, NULL) && finish(batch, reading, profile) && profile->tree.tallies.len)
        batch_check(batch, file_result_spill(&reading->stacks, batch, profile, format));
}

static void move_names(void *context, struct name_table *from, struct name_table *to)
{
    struct unread_files *files = context;

    memory_become_thrifty();
    for (size_t i = 0; i < files->entries.len; i++) {
        if (files->readings[i])
            outcome_move_names(&files->readings[i]->outcome, from, to);
    }
}

/* Makes the ledger's message, with the most severe remark first. Notes that only explain a result are left
 * out. */
static void append_remarks(struct buffer *message, const remark_vector *remarks)
{
    if (remarks_worst(remarks) == SEVERITY_CAVEAT)
        buffer_append_string(message, ENTRY_NOTE_PREFIX);

    size_t start = message->len;
    for (enum severity severity = SEVERITY_REFUSAL; severity > SEVERITY_NOTE; severity--) {
        vector_for_each (remark, remarks) {
            if (remark->severity != severity)
                continue;
            buffer_append_string(message, message->len > start ? " | " : "");
            if (remark->line)
                buffer_printf(message, "line %" PRIu64 ": ", remark->line);
            buffer_append_string(message, remark->text);
        }
    }
}

/* What became of the file since it was listed: "vanished", "changed" or NULL. */
static const char *find_change(const struct entry *entry)
{
    struct stat status;
    uint64_t size = 0, time = 0;

    if (stat(entry->path, &status) != 0)
        return "vanished";
    entry_measure(entry->path, &status, &size, &time);
    return size != entry->size || time != entry->time ? "changed" : NULL;
}

static enum entry_status judge(struct entry *entry, const struct input_result *result, struct buffer *message)
{
    const struct outcome *outcome = &result->outcome;
    const struct error *fault = outcome->refusal ? outcome->refusal : outcome->loss;
    const char *change = find_change(entry);
    CLEANUP(remarks_deinit) remark_vector remarks = { 0 };

    entry->is_lasting = !change && !(fault && fault->kind == ERROR_SYSTEM);
    if (!fault && !change && !result->format) {
        buffer_append_string(message, "it is empty");
        return ENTRY_SKIPPED;
    }
    remarks_add_faults(&remarks, outcome);
    if (!outcome->refusal)
        remarks_add_notes(&remarks, outcome);
    if (!fault && change)
        remarks_add(&remarks, SEVERITY_LOSS, 0, "it %s while the job ran", change);
    if (!outcome->refusal && result->caveat)
        remarks_add(&remarks, SEVERITY_WARNING, 0, "%s", result->caveat);
    append_remarks(message, &remarks);
    if (outcome->refusal)
        return outcome->refusal->kind == ERROR_NO_PROFILE && !change ? ENTRY_SKIPPED : ENTRY_FAILED;
    return remarks_worst(&remarks) == SEVERITY_LOSS ? ENTRY_PARTIAL : ENTRY_OK;
}

/* The caller holds the batch's lock. */
static void note_events(struct batch *batch, struct entry *entry, const struct profile *profile)
{
    vector_for_each (event, &profile->events.events) {
        if (event->name == NAME_NONE)
            continue;
        entry->event = MAX_OF(entry->event, event->is_chosen ? ENTRY_EVENT_WANTED : ENTRY_EVENT_OTHER);

        const char *name = name_table_get(profile->names, event->name).data;
        bool is_news = !event->is_chosen && batch->other_events.len < OTHER_EVENTS_NAMED;
        vector_for_each (other, &batch->other_events)
            is_news = is_news && strcmp(*other, name) != 0;
        if (is_news)
            vector_push(&batch->other_events, entry_list_keep(&batch->list, name));
    }
}

static void take_result(void *context, struct input_result *result)
{
    struct unread_files *files = context;
    struct batch *batch = files->batch;
    struct reading *reading = reading_of(files, result->index);
    struct entry *entry = reading->entry;
    CLEANUP(buffer_deinit) struct buffer message = { 0 };

    if (result->profile && batch_check(batch, NULL) && finish(batch, reading, result->profile))
        batch_check(batch, file_result_store(&reading->stacks, batch, result->profile, result->format, entry,
                                             &reading->units));
    outcome_append(&result->outcome, &reading->outcome);

    enum entry_status status = judge(entry, result, &message);
    entry->samples = entry->parts ? reading->samples : 0;
    entry->format =
        result->format && (status != ENTRY_SKIPPED) && result->outcome.lines ? result->format->name : "";
    pthread_mutex_lock(&batch->lock);
    entry_conclude(&batch->list, entry, status, buffer_string(&message));
    entry->units = entry_list_keep(&batch->list, buffer_string(&reading->units));
    if (result->profile && batch->options.engine.options->event_filter)
        note_events(batch, entry, result->profile);
    batch->holds_back_state &= !batch_is_match(batch, entry);
    if (!batch->error && !batch->holds_back_state)
        batch->error = state_mark_unfinished(&batch->state);

    bool goes_on = !batch->error, may_record = !batch->holds_back_state;
    pthread_mutex_unlock(&batch->lock);
    if (goes_on)
        batch_check(batch, packer_note_file(&batch->packer, entry, may_record));
    else
        files->has_failed = true;
    end_reading(files, result->index);
}

static void show_progress(void *context, uint64_t done)
{
    const struct batch *batch = ((struct unread_files *)context)->batch;

    batch->options.progress(batch->options.context, done, batch->bytes_read);
}

/* A quarter of the memory each is for the workers, the stacks of open files, their names, and the pack. */
static struct error *run_engine(struct unread_files *files)
{
    const struct batch_options *options = &files->batch->options;
    struct engine_job job = options->engine;

    job.paths = files->paths.items;
    job.path_count = files->paths.len;
    job.takes_only_regular_files = true;
    job.memory_limit = options->memory_limit / 4;
    job.node_limit = options->memory_limit / 4 / job.threads / NODE_MEMORY;
    job.overflow = take_overflow;
    /* A spill makes a second, longer copy of its names. */
    job.name_limit = MAX_OF(options->memory_limit / 8, NAME_MEMORY_MIN);
    job.move_names = move_names;
    job.is_cancelled = &files->has_failed;
    job.finished = take_result;
    job.progress = options->progress ? show_progress : NULL;
    job.context = files;
    if (options->progress)
        show_progress(files, 0);
    return engine_run(&job);
}

struct error *batch_read_files(struct batch *batch)
{
    struct unread_files files = { batch };

    vector_for_each (entry, &batch->list.entries) {
        if (entry->status != ENTRY_UNREAD)
            continue;
        vector_push(&files.entries, entry);
        vector_push(&files.paths, strcmp(entry->path, "-") ? entry->path : "./-");
        batch->bytes_read += entry->size;
    }
    batch->files_read = files.entries.len;
    files.readings = memory_zeroed(files.entries.len, sizeof(*files.readings));
    batch_check(batch, run_engine(&files));
    for (size_t i = 0; i < files.entries.len; i++)
        end_reading(&files, i);
    free(files.readings);
    vector_deinit(&files.entries);
    vector_deinit(&files.paths);
    return batch->error ? batch->error : packer_flush(&batch->packer);
}
