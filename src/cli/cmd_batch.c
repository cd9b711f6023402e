#include <inttypes.h>

#include "batch/batch.h"
#include "batch/batch_slips.h"
#include "cli/command.h"
#include "cli/job.h"
#include "cli/option_key.h"

#define DEFAULT_MEMORY_LIMIT (1024 * MIB)
#define FAULTS_NAMED 20
#define WARNINGS_NAMED 5

struct batch_settings {
    struct job_settings job;
    struct batch_options batch;
};

static struct error *parse_shard(void *field, const char *value)
{
    struct manifest *manifest = field;
    struct slice rest = slice_from_string(value);
    uint64_t shard = 0, count = 0;

    if (!slice_to_number(slice_take_until(&rest, '/'), &shard) || !slice_to_number(rest, &count) ||
        shard >= count || count > INT32_MAX)
        return error_create(ERROR_USAGE, "give I/N, with I from 0 to N-1");
    manifest->shard = (unsigned)shard;
    manifest->shard_count = (unsigned)count;
    return NULL;
}

#define FIELD(member) offsetof(struct batch_options, member)

/* clang-format off */
static const struct cli_option batch_options[] = {
    { .name = "layout", .kind = OPTION_TEXT, .field = FIELD(manifest.layout.pattern), .value_name = "PATTERN",
      .help = "name the parts of a path: '{date}/{host}/*'" },
    { .name = "group-by", .kind = OPTION_TEXT, .field = FIELD(manifest.layout.group_by), .value_name = "KEY,...",
      .help = "write a folder per value of these parts" },
    { .name = "files-from", .kind = OPTION_TEXT, .field = FIELD(list_path), .value_name = "FILE",
      .help = "read the files that FILE lists, one to a line" },
    { .name = "memory-limit", .kind = OPTION_SIZE, .field = FIELD(memory_limit), .value_name = "SIZE",
      .most = MIB * MIB, .help = "spill to disk to stay within SIZE (default: 1G)" },
    { .name = "shard", .kind = OPTION_CUSTOM, .field = FIELD(manifest), .value_name = "I/N",
      .parse = parse_shard, .help = "take one of N stable shares of the files" },
    { .name = "merge", .field = FIELD(merges_shards), .help = "join the folders of all shards" },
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
    struct manifest *manifest = &options->manifest;

    if (output_is_standard(job->output) || !*job->output || (!job->inputs.len && !options->list_path))
        return error_create(ERROR_USAGE,
                            "name an archive and a folder for the results: foldstack batch DIR... -o OUT");
    if (options->merges_shards && (manifest->shard_count || options->list_path))
        return error_create(ERROR_USAGE,
                            "--merge takes the shards' folders, and neither --shard nor --files-from");
    if (job->input_format)
        buffer_printf(&job->shaping_options, "--input-format=%s\n", job->input_format->name);
    normalise_options(key, buffer_string(&job->shaping_options));
    manifest->options = buffer_string(key);
    options->normalise_options = normalise_options;
    manifest->layout.pattern = manifest->layout.pattern ? manifest->layout.pattern : "";
    manifest->layout.group_by = manifest->layout.group_by ? manifest->layout.group_by : "";
    manifest->shard_count = MAX_OF(manifest->shard_count, 1);
    options->out = job->output;
    options->folders = &job->inputs;
    options->is_strict = job->is_strict;
    options->memory_limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT;
    options->engine = (struct engine_job){ .options = &job->read,
                                           .format = job->input_format,
                                           .threads = job_settings_threads(job),
                                           .chunk_size = job->chunk_size };
    options->finish = (struct finish_options){ &job->read, &job->rewrite, EVENTS_APART, 1 };
    return options->merges_shards ? NULL : layout_check(&manifest->layout);
}

static enum exit_status summarise(const struct batch *batch)
{
    size_t counts[ENTRY_STATUS_COUNT] = { 0 }, faults = 0, warned = 0, noted = 0;
    uint64_t samples = 0;

    vector_for_each (entry, &batch->list.entries) {
        counts[entry->status]++;
        samples += entry->samples;
        if (entry->status == ENTRY_OK && *entry->message && !entry_has_fault(entry) && !noted++)
            message_note("%s: %s", entry->path, entry->message + strlen(ENTRY_NOTE_PREFIX));
        if (entry->status == ENTRY_OK && entry_has_fault(entry) && warned++ < WARNINGS_NAMED)
            message_warning("%s: %s", entry->path, entry->message);
        if ((entry->status == ENTRY_FAILED || entry->status == ENTRY_PARTIAL) && faults++ < FAULTS_NAMED)
            message_error("%s: %s: %s", entry->path, entry_status_names[entry->status], entry->message);
    }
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
    if (batch->options.manifest.readers < READERS_VERSION)
        message_warning("an older foldstack made some of the shards, and this one may read their files "
                        "differently; run them again if you still have the archive");
    if (batch->has_new_readers)
        message_note("another version of foldstack ran the last job, so nothing of that was kept");
    if (batch->has_new_options)
        message_note("the folding options differ from the last job's, so nothing of that was kept");
    message_note("%zu file%s: %zu ok, %zu partial, %zu failed, %zu skipped; %zu read now; %" PRIu64
                 " samples in %zu result%s",
                 batch->list.entries.len, plural(batch->list.entries.len), counts[ENTRY_OK],
                 counts[ENTRY_PARTIAL], counts[ENTRY_FAILED], counts[ENTRY_SKIPPED], batch->files_read,
                 samples, batch->files_written, plural(batch->files_written));
    if (!batch->files_written && counts[ENTRY_SKIPPED])
        message_note("the ledger says why each file was skipped%s",
                     *batch->options.manifest.layout.pattern
                         ? "; does --layout fit the paths below the archive?"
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

const struct command batch_command = {
    .name = "batch",
    .operands = "DIR... -o OUT",
    .summary = "Fold an archive by groups, reading only what is new.",
    .examples = "  foldstack batch archive/ --layout '{date}/{host}/*' --group-by host -o out/\n",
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
};
