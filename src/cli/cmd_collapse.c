#include "cli/command.h"
#include "cli/run_finding.h"
#include "output/folded_writer.h"

enum collapse_format {
    COLLAPSE_BY_SUFFIX,
    COLLAPSE_FOLDED,
};

static const char *const format_names[] = { "", "folded", NULL };
static const char *const suffixes[] = { "", ".folded" };

struct collapse_settings {
    struct job_settings job;
    unsigned format;
    const char *runs_path;
    unsigned runs_format;
    struct run_options runs;
};

#define FIELD(member) offsetof(struct collapse_settings, member)

/* clang-format off */
static const struct cli_option collapse_options[] = {
    { .name = "format", .kind = OPTION_CHOICE, .field = FIELD(format), .value_name = "FORMAT",
      .choices = format_names, .help = "folded" },
    { .name = "nthreads", .letter = 'n', .kind = OPTION_COUNT, .field = FIELD(job.threads), .value_name = "N",
      .most = THREAD_LIMIT, .help = "the same as --threads" },
    { .name = "time-order", .field = FIELD(job.is_in_time_order), .help = "write stacks in the order of their samples" },
    { 0 },
};

static const struct cli_option runs_option[] = {
    { .name = "runs", .kind = OPTION_TEXT, .field = FIELD(runs_path), .value_name = "FILE",
      .help = "also write the single-CPU runs to FILE" },
    { 0 },
};
/* clang-format on */

/* Before the input, which may be a pipe that cannot be read again. */
static struct error *open_outputs(struct collapse_settings *settings, struct output_file *output,
                                  struct output_file *runs)
{
    const char *path = settings->job.output;
    struct error *error = output_choose_format(&(struct output_formats){ format_names, suffixes }, path,
                                               COLLAPSE_FOLDED, &settings->format);

    if (!error && settings->runs_path) {
        if (!strcmp(settings->runs_path, path ? path : "-"))
            return error_create(ERROR_USAGE, "the stacks and the runs need a file each");
        error = run_finding_prepare(&settings->job, settings->runs_path, RUNS_TABLE, &settings->runs_format);
        if (!error)
            error = output_file_open(runs, settings->runs_path);
    }
    return error ? error : output_file_open(output, path);
}

static enum exit_status run(void *context)
{
    struct collapse_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(output_file_deinit) struct output_file runs = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    struct error *error = open_outputs(settings, &output, &runs);
    if (error)
        return message_outcome(error, STATUS_NO_RESULT);

    enum exit_status status = job_read(&job);
    if (status == STATUS_NO_RESULT)
        return status;
    if (settings->job.is_in_time_order)
        folded_write_in_time_order(&output, &job.profile);
    else
        folded_write(&output, &job.profile);
    if (settings->runs_path) {
        /* Neither file replaces an older one before both are written. */
        output_file_flush(&output);
        error = run_finding_write(&job, &settings->runs, settings->runs_format, &runs);
        if (!error && (!output.error || output.error->kind == ERROR_CLOSED_PIPE))
            error = output_file_commit(&runs);
    }
    return job_finish(&job, error, &output, status);
}

const struct command collapse_command = {
    .name = "collapse",
    .operands = "[INPUT]...",
    .summary = "Fold profiler output into one line per distinct stack.",
    .examples = "  perf script | foldstack > out.folded\n"
                "  foldstack capture.txt.zst -o out.folded\n",
    .groups =
        (const struct option_group[]){
            { "General", general_options },
            { NULL, collapse_options },
            { "Events", event_options },
            { "Frames", frame_options },
            { "Source", source_options },
            { "Filters", filter_options },
            { "Java", java_options },
            { "Runs", runs_option },
            { NULL, run_option_table, FIELD(runs) },
            { 0 },
        },
    .settings_size = sizeof(struct collapse_settings),
    .run = run,
};
