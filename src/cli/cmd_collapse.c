#include <unistd.h>

#include "cli/command.h"
#include "cli/drawing.h"
#include "cli/overwriting.h"
#include "cli/run_finding.h"
#include "output/folded_writer.h"
#include "output/pprof_writer.h"
#include "output/speedscope_writer.h"

enum collapse_format {
    COLLAPSE_BY_SUFFIX,
    COLLAPSE_FOLDED,
    COLLAPSE_PPROF,
    COLLAPSE_SPEEDSCOPE,
    COLLAPSE_SVG,
};

static const char *const format_names[] = { "", "folded", "pprof", "speedscope", "svg", NULL };
static const char *const suffixes[] = { "", ".folded", ".pb", ".json", ".svg" };

struct collapse_settings {
    struct job_settings job;
    unsigned format;
    const char *runs_path;
    unsigned runs_format;
    struct run_options runs;
    struct drawing_options drawing;
};

#define FIELD(member) offsetof(struct collapse_settings, member)

/* clang-format off */
static const struct cli_option collapse_options[] = {
    { .name = "format", .kind = OPTION_CHOICE, .field = FIELD(format), .value_name = "FORMAT",
      .choices = format_names, .help = "folded, svg, pprof or speedscope" },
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

static const struct cli_option released_abbreviations[] = {
    { .name = "co", .kind = OPTION_ALIAS, .same_as = "context" },
    { .name = "he", .kind = OPTION_ALIAS, .same_as = "help" },
    { .name = "re", .kind = OPTION_ALIAS, .same_as = "rename" },
    { .name = "w", .kind = OPTION_ALIAS, .same_as = "weight" },
    { 0 },
};
/* clang-format on */

static struct needs needs_of_stacks(const struct collapse_settings *settings)
{
    return settings->format == COLLAPSE_SVG ? drawing_needs(&settings->drawing)
                                            : (struct needs){ .timeline = settings->job.is_in_time_order };
}

static struct error *prepare(struct collapse_settings *settings, struct output_file *runs)
{
    const char *path = settings->job.output;
    struct error *error = output_choose_format(&(struct output_formats){ format_names, suffixes }, path,
                                               COLLAPSE_FOLDED, &settings->format);

    settings->job.is_mergeable = settings->format == COLLAPSE_FOLDED;
    if (!error && settings->runs_path) {
        if (overwriting_is_same_output(settings->runs_path, path))
            return error_create(ERROR_USAGE, "the stacks and the runs need a file each");
        error = run_finding_prepare(&settings->job, settings->runs_path, RUNS_TABLE, &settings->runs_format);
        if (!error)
            error = overwriting_check(&settings->job, settings->runs_path, false);
        if (!error)
            error = output_file_open(runs, settings->runs_path);
    }
    if (!error && settings->format == COLLAPSE_PPROF && output_is_standard(path) && isatty(STDOUT_FILENO))
        return error_create(ERROR_USAGE,
                            "pprof's format is binary; write it to a file, as with -o cpu.pb.gz");
    if (settings->format == COLLAPSE_SVG) {
        settings->drawing.is_chart |= settings->job.is_in_time_order;
    } else if (!error &&
               (settings->drawing.is_chart || settings->drawing.is_reversed || settings->drawing.title)) {
        message_note("the options of a flame graph change only a picture; write one with -o FILE.svg");
    }

    struct needs needs = needs_of_stacks(settings);
    if (settings->runs_path)
        needs_add(&needs, run_finding_needs(&settings->job, settings->runs_format));
    job_settings_set_needs(&settings->job, needs);
    return error;
}

static struct error *write_stacks(struct output_file *output, const struct job *job,
                                  const struct collapse_settings *settings)
{
    switch (settings->format) {
    case COLLAPSE_SVG:
        return drawing_write(output, job, &settings->drawing, 0);
    case COLLAPSE_PPROF:
        if (!output->compressor)
            output->compressor = compressor_create(COMPRESSION_GZIP);
        return pprof_write(output, &job->profile, profile_unit(&job->profile));
    case COLLAPSE_SPEEDSCOPE:
        speedscope_write(output, &job->profile, profile_unit(&job->profile), settings->job.is_in_time_order);
        return NULL;
    default:
        if (settings->job.is_in_time_order)
            folded_write_in_time_order(output, &job->profile);
        else
            folded_write(output, &job->profile, job_settings_threads(&settings->job));
        return NULL;
    }
}

static enum exit_status execute(void *context)
{
    struct collapse_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(output_file_deinit) struct output_file runs = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    enum exit_status status = job_start(&job, prepare(settings, &runs), &output);
    if (!status_has_result(status))
        return status;

    if (settings->runs_path)
        profile_merge_frames(&job.profile, needs_of_stacks(settings).frame_fields);

    struct error *error = write_stacks(&output, &job, settings);
    if (!error && settings->runs_path) {
        /* Neither file replaces an older one before both are written. */
        output_file_flush(&output);
        profile_merge_frames(&job.profile,
                             run_finding_needs(&settings->job, settings->runs_format).frame_fields);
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
                "  foldstack perf.data -o cpu.svg\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { NULL, collapse_options },
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { "Runs", runs_option },
            { NULL, run_option_table, FIELD(runs) },
            { "Flame graph, for --format svg", drawing_option_table, FIELD(drawing) },
            { NULL, released_abbreviations },
            { 0 },
        },
    .settings_size = sizeof(struct collapse_settings),
    .execute = execute,
};
