#include "cli/command.h"
#include "cli/job.h"
#include "output/folded_writer.h"

enum collapse_format {
    FORMAT_BY_SUFFIX,
    FORMAT_FOLDED,
};

struct collapse_settings {
    struct job_settings job;
    enum collapse_format format;
};

#define FIELD(member) offsetof(struct collapse_settings, member)

/* clang-format off */
static const struct cli_option collapse_options[] = {
    { .name = "format", .kind = OPTION_CHOICE, .field = FIELD(format), .value_name = "FORMAT",
      .choices = (const char *const[]){ "", "folded", NULL }, .help = "folded" },
    { .name = "nthreads", .letter = 'n', .kind = OPTION_COUNT, .field = FIELD(job.threads), .value_name = "N",
      .most = THREAD_LIMIT, .help = "the same as --threads" },
    { 0 },
};
/* clang-format on */

/* Folded text under such a name would fail in whatever opens it next. */
static struct error *check_output_suffix(const struct collapse_settings *settings)
{
    static const char *const foreign[] = { ".svg", ".json", ".csv", ".pb" };
    enum compression compression;
    struct slice stem = output_path_stem(settings->job.output, &compression);

    for (size_t i = 0; i < ARRAY_LEN(foreign) && settings->format == FORMAT_BY_SUFFIX; i++) {
        if (slice_ends_with(stem, foreign[i]))
            return error_create(ERROR_USAGE,
                                "cannot write a %s file; for folded text under that name, add "
                                "--format folded",
                                foreign[i]);
    }
    return NULL;
}

static enum exit_status run(void *context)
{
    const struct collapse_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    /* Before the input, which may be a pipe that cannot be read again. */
    struct error *error = check_output_suffix(settings);
    if (!error)
        error = output_file_open(&output, settings->job.output);
    if (error)
        return message_outcome(error, STATUS_NO_RESULT);

    enum exit_status status = job_read(&job);
    if (status == STATUS_NO_RESULT)
        return status;

    uint64_t stacks = folded_write(&output, &job.profile);
    error = output_file_commit(&output);
    if (!error)
        job_print_stats(&job, stacks);
    return message_outcome(error, status);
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
            { "Filters", filter_options },
            { "Java", java_options },
            { 0 },
        },
    .settings_size = sizeof(struct collapse_settings),
    .run = run,
};
