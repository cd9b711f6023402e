#include "batch/batch_read.h"

#include <inttypes.h>

#include "base/threshold.h"
#include "batch/batch_slips.h"
#include "batch/file_result.h"
#include "profile/remarks.h"

/* Files are read in waves of this many. Each wave has a name table of its own, so that the frame names of a
 * whole archive are never in memory together. */
#define WAVE_FILES THRESHOLD(512, 3)
/* Bytes per node of a stack tree at worst, just after its arrays have doubled. This includes the node's tally
 * and its share of the tree's and the writer's indexes. */
#define NODE_MEMORY 96
#define OTHER_EVENTS_NAMED 5

struct reading {
    struct entry *entry;
    struct file_result stacks;
    uint64_t samples;
    struct buffer units;    /* see units.h */
    struct outcome outcome; /* of symbolising, renaming and filtering its stacks */
};

struct wave {
    struct batch *batch;
    VECTOR(struct reading) readings;
    uint64_t bytes_before, bytes_in_all;
};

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
    struct wave *wave = context;
    struct reading *reading = &wave->readings.items[index];

    if (finish(wave->batch, reading, profile) && profile->tree.tallies.len)
        batch_check(wave->batch, file_result_spill(&reading->stacks, wave->batch, profile, format));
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
    struct wave *wave = context;
    struct batch *batch = wave->batch;
    struct reading *reading = &wave->readings.items[result->index];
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
    file_result_deinit(&reading->stacks);
    buffer_deinit(&reading->units);
}

static void show_progress(void *context, uint64_t done)
{
    struct wave *wave = context;

    wave->batch->options.progress(wave->batch->options.context, wave->bytes_before + done,
                                  wave->bytes_in_all);
}

static void read_wave(struct wave *wave)
{
    const struct batch_options *options = &wave->batch->options;
    struct engine_job job = options->engine;
    string_vector paths = { 0 };

    vector_for_each (reading, &wave->readings)
        vector_push(&paths, strcmp(reading->entry->path, "-") ? reading->entry->path : "./-");
    job.paths = paths.items;
    job.path_count = paths.len;
    job.takes_only_regular_files = true;
    job.names = name_table_create();
    job.memory_limit = options->memory_limit / 4;
    job.node_limit = options->memory_limit / 4 / job.threads / NODE_MEMORY;
    job.overflow = take_overflow;
    job.finished = take_result;
    job.progress = options->progress ? show_progress : NULL;
    job.context = wave;
    if (options->progress)
        show_progress(wave, 0);
    batch_check(wave->batch, engine_run(&job));
    name_table_destroy(job.names);
    vector_deinit(&paths);
    vector_for_each (reading, &wave->readings)
        wave->bytes_before += reading->entry->size;
    wave->batch->files_read += wave->readings.len;
    wave->readings.len = 0;
}

struct error *batch_read_files(struct batch *batch)
{
    struct wave wave = { batch };

    vector_for_each (entry, &batch->list.entries)
        wave.bytes_in_all += entry->status == ENTRY_UNREAD ? entry->size : 0;
    vector_for_each (entry, &batch->list.entries) {
        if (entry->status == ENTRY_UNREAD && !batch->error)
            vector_push(&wave.readings, (struct reading){ entry });
        if (wave.readings.len == WAVE_FILES ||
            (wave.readings.len && entry == vector_last(&batch->list.entries)))
            read_wave(&wave);
    }
    batch->bytes_read = wave.bytes_before;
    vector_deinit(&wave.readings);
    return batch->error ? batch->error : packer_flush(&batch->packer);
}
