#include "batch/batch_read.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "base/threshold.h"
#include "batch/batch_slips.h"
#include "batch/percent_code.h"
#include "batch/spill.h"
#include "output/folded_writer.h"
#include "profile/remarks.h"

/* Files are read in waves of this many. Each wave has a name table of its own, so that the frame names of a
 * whole archive are never in memory together. */
#define WAVE_FILES THRESHOLD(512, 3)
/* Bytes per node of a stack tree at worst, just after its arrays have doubled. This includes the node's tally
 * and its share of the tree's and the writer's indexes. */
#define NODE_MEMORY 96
#define LABEL_MAX 200
#define OTHER_EVENTS_NAMED 5

struct reading {
    struct entry *entry;
    string_vector spills; /* paths of the stacks that were written out to free memory */
    uint64_t samples;
    struct buffer units;    /* see units.h */
    struct outcome outcome; /* of symbolising, renaming and filtering its stacks */
};

struct wave {
    struct batch *batch;
    VECTOR(struct reading) readings;
    uint64_t bytes_before, bytes_in_all;
};

struct labelled_event {
    char prefix[LABEL_MAX + 40]; /* the name of its output less `.folded`, and a `;` */
    uint32_t name;
};

static int compare_prefixes(const void *left, const void *right)
{
    return strcmp(((const struct labelled_event *)left)->prefix,
                  ((const struct labelled_event *)right)->prefix);
}

static struct labelled_event label_event(const struct profile *profile, uint32_t name,
                                         const struct format *format)
{
    CLEANUP(buffer_deinit) struct buffer label = { 0 };
    struct labelled_event event = { .name = name };
    char hash[33] = "";

    percent_encode(&label, name ? name_table_get(profile->names, name)
                                : slice_from_string(format->event_label ? format->event_label : "samples"));
    if (label.len > LABEL_MAX)
        entry_hash(buffer_slice(&label), hash);
    snprintf(event.prefix, sizeof(event.prefix), "%.*s%s;", LABEL_MAX, buffer_string(&label), hash);
    return event;
}

static struct error *write_spill(struct profile *profile, const struct format *format, const char *path)
{
    CLEANUP(output_file_deinit) struct output_file file;
    VECTOR(struct labelled_event) events = { 0 };
    struct error *error = output_file_open_scratch(&file, path);

    if (error)
        return error;
    vector_for_each (node, &profile->tree.nodes) {
        if (node->parent == STACK_ROOT)
            vector_push(&events, label_event(profile, node->frame, format));
    }
    vector_sort(&events, compare_prefixes);
    vector_for_each (event, &events) {
        profile->top = stack_tree_child(&profile->tree, STACK_ROOT, event->name);
        folded_write_with_prefix(&file, profile, slice_from_string(event->prefix));
    }
    vector_deinit(&events);
    return output_file_commit(&file);
}

static void record_units(struct reading *reading, const struct profile *profile, const struct format *format)
{
    vector_for_each (event, &profile->events.events) {
        if (!event->is_chosen)
            continue;

        struct labelled_event labelled = label_event(profile, event->name, format);
        struct slice label = slice_from_string(labelled.prefix);

        slice_cut_suffix(&label, ";");
        units_record(&reading->units, label, event->units.first);
        units_record(&reading->units, label, event->units.second);
    }
}

/* Symbolises, renames and filters the stacks. False if there is nothing to write. */
static bool finish(struct batch *batch, struct reading *reading, struct profile *profile,
                   const struct format *format)
{
    error_keep_first(&reading->outcome.refusal,
                     finish_profile(profile, &batch->options.finish, &reading->outcome));
    error_keep_first(&reading->outcome.refusal, profile_check_events(profile));
    reading->samples += profile_total(profile).samples;
    if (reading->outcome.refusal || !profile->tree.tallies.len)
        return false;
    record_units(reading, profile, format);
    return true;
}

static void spill_profile(struct batch *batch, struct reading *reading, struct profile *profile,
                          const struct format *format)
{
    struct buffer path = { 0 };

    batch_check(batch, write_spill(profile, format, state_scratch_path(&batch->state, ".zst", &path)));
    vector_push(&reading->spills, path.data);
}

static void take_overflow(void *context, size_t index, const struct format *format, struct profile *profile)
{
    struct wave *wave = context;

    if (finish(wave->batch, &wave->readings.items[index], profile, format))
        spill_profile(wave->batch, &wave->readings.items[index], profile, format);
}

/* Merges all the spills into `path`. While there are too many to open at once, the oldest become one. */
static struct error *merge_spills(struct batch *batch, string_vector *spills, const char *path)
{
    size_t fan_in = batch_fan_in(batch), first = 0;
    struct error *error = NULL;

    for (; !error && spills->len - first > fan_in; first += fan_in) {
        struct buffer merged = { 0 };

        error = spill_merge_into(spills->items + first, fan_in,
                                 state_scratch_path(&batch->state, ".zst", &merged), SPILL_EXACT);
        for (size_t i = first; i < first + fan_in; i++)
            unlink(spills->items[i]);
        vector_push(spills, merged.data);
    }
    return error ? error : spill_merge_into(spills->items + first, spills->len - first, path, SPILL_ROUNDED);
}

static void store_result(struct batch *batch, struct reading *reading, struct input_result *result)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    bool has_stacks = finish(batch, reading, result->profile, result->format);
    if (reading->outcome.refusal || (!has_stacks && !reading->spills.len))
        return;
    if (has_stacks && reading->spills.len)
        spill_profile(batch, reading, result->profile, result->format);
    else
        profile_round(result->profile);
    state_scratch_path(&batch->state, ".zst", &path);
    if (batch_check(batch, reading->spills.len ? merge_spills(batch, &reading->spills, path.data)
                                               : write_spill(result->profile, result->format, path.data)))
        batch_check(batch, state_take_result(&batch->state, path.data, reading->entry));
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

/* Adds the file to the journal, unless the job may still be refused: then its line is written when the job
 * ends. The caller holds the batch's lock. */
static struct error *remember(struct batch *batch, const struct entry *entry)
{
    batch->holds_back_state &= !batch_is_match(batch, entry);
    if (batch->holds_back_state)
        return NULL;

    struct error *error = state_mark_unfinished(&batch->state, &batch->options.manifest);
    return error ? error : state_remember(&batch->state, entry);
}

static void take_result(void *context, struct input_result *result)
{
    struct wave *wave = context;
    struct batch *batch = wave->batch;
    struct reading *reading = &wave->readings.items[result->index];
    struct entry *entry = reading->entry;
    CLEANUP(buffer_deinit) struct buffer message = { 0 };

    if (result->profile && batch_check(batch, NULL))
        store_result(batch, reading, result);
    outcome_append(&result->outcome, &reading->outcome);

    enum entry_status status = judge(entry, result, &message);
    entry->samples = entry->result_size ? reading->samples : 0;
    entry->format =
        result->format && (status != ENTRY_SKIPPED) && result->outcome.lines ? result->format->name : "";
    pthread_mutex_lock(&batch->lock);
    entry_conclude(&batch->list, entry, status, buffer_string(&message));
    entry->units = entry_list_keep(&batch->list, buffer_string(&reading->units));
    if (result->profile && batch->options.engine.options->event_filter)
        note_events(batch, entry, result->profile);
    if (!batch->error)
        batch->error = remember(batch, entry);
    pthread_mutex_unlock(&batch->lock);

    vector_for_each (spill, &reading->spills) {
        unlink(*spill);
        free((char *)*spill);
    }
    vector_deinit(&reading->spills);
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
    return batch->error;
}
