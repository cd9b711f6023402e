#include <inttypes.h>

#include "batch/batch.h"
#include "batch/batch_slips.h"
#include "cli/command.h"
#include "cli/job.h"
#include "cli/option_key.h"
#include "store/dictionary.h"
#include "store/keys.h"

#define DEFAULT_MEMORY_LIMIT (1024 * MIB)
#define FAULTS_NAMED 20
#define WARNINGS_NAMED 5

struct batch_settings {
    struct job_settings job;
    struct batch_options batch;
};

static struct error *parse_shard(void *field, const char *value)
{
    struct job_facts *facts = field;
    struct slice rest = slice_from_string(value);
    uint64_t shard = 0, count = 0;

    if (!slice_to_number(slice_take_until(&rest, '/'), &shard) || !slice_to_number(rest, &count) ||
        shard >= count || count > INT32_MAX)
        return error_create(ERROR_USAGE, "give I/N, with I from 0 to N-1");
    facts->shard = (unsigned)shard;
    facts->shard_count = (unsigned)count;
    return NULL;
}

#define FIELD(member) offsetof(struct batch_options, member)

/* clang-format off */
static const struct cli_option batch_options[] = {
    { .name = "layout", .kind = OPTION_TEXT, .field = FIELD(facts.layout.pattern), .value_name = "PATTERN",
      .help = "name the parts of a path: '{date}/{host}/*'" },
    { .name = "group-by", .kind = OPTION_TEXT, .field = FIELD(facts.layout.group_by), .value_name = "KEY,...",
      .help = "write a folder per value of these parts" },
    { .name = "files-from", .kind = OPTION_TEXT, .field = FIELD(list_path), .value_name = "FILE",
      .help = "read the files that FILE lists, one to a line" },
    { .name = "memory-limit", .kind = OPTION_SIZE, .field = FIELD(memory_limit), .value_name = "SIZE",
      .most = MIB * MIB, .help = "spill to disk to stay within SIZE (default: 1G)" },
    { .name = "shard", .kind = OPTION_CUSTOM, .field = FIELD(facts), .value_name = "I/N",
      .parse = parse_shard, .help = "take one of N stable shares of the files" },
    { .name = "known", .kind = OPTION_TEXT, .field = FIELD(merged_path), .value_name = "DIR",
      .help = "in a shard, read only what the merged folder DIR lacks" },
    { .name = "merge", .field = FIELD(merges_shards), .help = "join the folders of all shards" },
    { .name = "keep", .field = FIELD(facts.keeps), .help = "keep the results of files that leave the archive" },
    { .name = "forget", .kind = OPTION_CUSTOM, .field = FIELD(forget), .value_name = "CONDITION",
      .parse = conditions_parse, .help = "drop the kept results that meet it: 'date<2026-10-01'" },
    { 0 },
};
/* clang-format on */

static void show_progress(void *context, uint64_t done, uint64_t total)
{
    ((struct progress *)context)->total = total;
    progress_show(context, done);
}

static void normalise_options(struct buffer *out, const char *options)
{
    option_key_append(out, batch_command.groups, options);
}

/* The options borrow `key`. */
static struct error *prepare(struct batch_settings *settings, struct buffer *key)
{
    struct job_settings *job = &settings->job;
    struct batch_options *options = &settings->batch;
    struct job_facts *facts = &options->facts;

    if (output_is_standard(job->output) || !*job->output || (!job->inputs.len && !options->list_path))
        return error_create(ERROR_USAGE,
                            "name an archive and a folder for the results: foldstack batch DIR... -o OUT");
    if (options->merges_shards && (facts->shard_count || options->list_path))
        return error_create(ERROR_USAGE,
                            "--merge takes the shards' folders, and neither --shard nor --files-from");
    if (options->merged_path && !facts->shard_count)
        return error_create(ERROR_USAGE, "--known is for a job with --shard");
    if (job->input_format)
        buffer_printf(&job->shaping_options, "--input-format=%s\n", job->input_format->name);
    normalise_options(key, buffer_string(&job->shaping_options));
    facts->options = buffer_string(key);
    options->normalise_options = normalise_options;
    facts->layout.pattern = facts->layout.pattern ? facts->layout.pattern : "";
    facts->layout.group_by = facts->layout.group_by ? facts->layout.group_by : "";
    facts->shard_count = MAX_OF(facts->shard_count, 1);
    options->out = job->output;
    options->folders = &job->inputs;
    options->is_strict = job->is_strict;
    options->memory_limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT;
    job_settings_set_needs(job, (struct needs){ DICTIONARY_FRAME_FIELDS, DICTIONARY_LABELS });
    options->engine = (struct engine_job){ .options = &job->read,
                                           .format = job->input_format,
                                           .threads = job_settings_threads(job),
                                           .chunk_size = job->chunk_size };
    options->finish = (struct finish_options){ &job->read, &job->rewrite, EVENTS_APART, 1 };
    return options->merges_shards ? NULL : layout_check(&facts->layout);
}

/* A nightly job has nothing to forget until its history is long enough, so that is no error. */
static void tell_nothing_forgotten(const struct batch *batch)
{
    const struct condition *first = batch->options.forget.items;
    CLEANUP(buffer_deinit) struct buffer list = { 0 };
    VECTOR(struct slice) values = { 0 };
    size_t key;

    keys_find(&batch->options.facts.layout, first->key, &key);
    vector_for_each (entry, &batch->list.entries) {
        if (entry->is_kept)
            vector_push(&values, keys_value(entry, key));
    }
    values_describe(&list, values.items, values.len);
    if (values.len)
        message_note(
            "--forget drops nothing; of the files that have left the archive, the values of %.*s are %s",
            SLICE_ARGS(first->key), buffer_string(&list));
    else
        message_note("--forget drops nothing, as no result is kept of a file that has left the archive");
    vector_deinit(&values);
}

static void tell_about_keeping(const struct batch *batch)
{
    const struct keeping *keeping = &batch->keeping;

    vector_for_each (folder, &batch->absent_folders)
        message_warning("'%s' is missing or holds no file (is it mounted?); its results are kept", *folder);
    if (keeping->outside_layout)
        message_warning("%zu kept result%s outside this --layout, and will count again under one that fits",
                        keeping->outside_layout, keeping->outside_layout == 1 ? " lies" : "s lie");
    if (keeping->forgotten)
        message_note("forgot %zu file%s", keeping->forgotten, plural(keeping->forgotten));
    else if (batch->options.forget.len)
        tell_nothing_forgotten(batch);
    if (batch->state.is_from_copy)
        message_warning("the catalogue in '%s' was damaged, and is restored from its copy",
                        batch->options.out);
}

static void tell_fault(const struct entry *entry)
{
    CLEANUP(buffer_deinit) struct buffer message = { 0 };

    entry_describe(&message, entry);
    message_error("%s: %s: %s", entry->path, entry_ledger_status(entry), buffer_string(&message));
}

static enum exit_status summarise(const struct batch *batch)
{
    CLEANUP(buffer_deinit) struct buffer kept_text = { 0 };
    size_t counts[ENTRY_STATUS_COUNT] = { 0 }, kept = 0, faults = 0, warned = 0, noted = 0;
    uint64_t samples = 0;

    vector_for_each (entry, &batch->list.entries) {
        enum entry_status status = entry->loss ? ENTRY_FAILED : entry->status;

        samples += entry->loss ? 0 : entry->samples;
        if (entry->is_kept && !entry->loss) {
            kept++;
            continue;
        }
        counts[status]++;
        if (status == ENTRY_OK && *entry->message && !entry_has_fault(entry) && !noted++)
            message_note("%s: %s", entry->path, entry->message + strlen(ENTRY_NOTE_PREFIX));
        if (status == ENTRY_OK && entry_has_fault(entry) && warned++ < WARNINGS_NAMED)
            message_warning("%s: %s", entry->path, entry->message);
        if ((status == ENTRY_FAILED || status == ENTRY_PARTIAL) && faults++ < FAULTS_NAMED)
            tell_fault(entry);
    }
    if (kept)
        buffer_printf(&kept_text, ", %zu kept", kept);
    if (faults > FAULTS_NAMED)
        message_error("%zu more are named in '%s/ledger.jsonl'", faults - FAULTS_NAMED, batch->options.out);
    if (warned > WARNINGS_NAMED)
        message_warning("%zu more with a warning are named in '%s/ledger.jsonl'", warned - WARNINGS_NAMED,
                        batch->options.out);
    if (noted > 1)
        message_note("%zu more with a note are named in '%s/ledger.jsonl'", noted - 1, batch->options.out);
    for (size_t i = 0; i < MIN_OF(batch->unit_warnings.len, WARNINGS_NAMED); i++)
        message_warning("%s", batch->unit_warnings.items[i]);
    if (batch->unit_warnings.len > WARNINGS_NAMED)
        message_warning(
            "units are mixed in %zu results in all; '%s/.state/units.tsv' lists the units of each",
            batch->unit_warnings.len, batch->options.out);
    if (batch_lacks_event(batch))
        message_warning("no file of this shard has the event of --event-filter");
    if (batch->options.facts.readers < READERS_VERSION)
        message_warning("an older foldstack made some of the shards, and this one may read their files "
                        "differently; run them again if you still have the archive");
    if (batch->has_new_readers)
        message_note("another version of foldstack ran the last job, so the archive's files were read again");
    if (batch->has_new_options)
        message_note(
            "the folding options differ from the last job's, so the archive's files were read again");
    tell_about_keeping(batch);
    message_note("%zu file%s: %zu ok, %zu partial, %zu failed, %zu skipped%s; %zu read now; %" PRIu64
                 " samples in %zu result%s",
                 batch->list.entries.len, plural(batch->list.entries.len), counts[ENTRY_OK],
                 counts[ENTRY_PARTIAL], counts[ENTRY_FAILED], counts[ENTRY_SKIPPED],
                 buffer_string(&kept_text), batch->files_read, samples, batch->files_written,
                 plural(batch->files_written));
    if (!batch->files_written && counts[ENTRY_SKIPPED] && !batch->options.merged_path)
        message_note("the ledger says why each file was skipped%s",
                     *batch->options.facts.layout.pattern ? "; does --layout fit the paths below the archive?"
                                                          : "");
    return faults ? STATUS_INPUT_LOST : STATUS_OK;
}

static enum exit_status execute(void *context)
{
    struct batch_settings *settings = context;
    struct progress progress;
    CLEANUP(buffer_deinit) struct buffer key = { 0 };
    struct error *error = prepare(settings, &key);

    if (error)
        return message_status(error, STATUS_USAGE);
    progress_init(&progress, &(string_vector){ 0 });
    settings->batch.progress = !settings->job.is_quiet && progress_is_possible() ? show_progress : NULL;
    settings->batch.context = &progress;

    CLEANUP(batch_deinit) struct batch batch;
    error = batch_run(&batch, &settings->batch);
    progress_deinit(&progress);
    if (error)
        return message_status(error, STATUS_NO_RESULT);
    if (settings->job.shows_stats)
        job_print_cost(progress.start, batch.bytes_read);
    return summarise(&batch);
}

static void release(void *settings)
{
    conditions_deinit(&((struct batch_settings *)settings)->batch.forget);
}

const struct command batch_command = {
    .name = "batch",
    .operands = "DIR... -o OUT",
    .summary = "Fold an archive by groups, reading only what is new.",
    .examples = "  foldstack batch archive/ --layout '{date}/{host}/*' --group-by host -o out/\n"
                "  foldstack batch archive/ --layout '{date}/{host}/*' --keep -o out/\n",
    .groups =
        (const struct option_group[]){
            { "General", output_folder_option },
            { NULL, general_options },
            { "Batch", batch_options, offsetof(struct batch_settings, batch) },
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .takes_folders = true,
    .settings_size = sizeof(struct batch_settings),
    .execute = execute,
    .release = release,
};
