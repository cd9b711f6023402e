#include "cli/command.h"
#include "cli/run_finding.h"

struct runs_settings {
    struct job_settings job;
    unsigned format;
    struct run_options runs;
};

/* clang-format off */
static const struct cli_option format_option[] = {
    FORMAT_OPTION(RESULT_RUNS, offsetof(struct runs_settings, format)),
    { 0 },
};
/* clang-format on */

static enum exit_status execute(void *context)
{
    struct runs_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    const struct writer *writer = NULL;
    struct error *error = run_finding_prepare(&settings->job, settings->job.output, settings->format,
                                              settings->job.has_old_name ? "perf" : NULL, &writer);
    if (!error)
        job_settings_set_needs(&settings->job, run_finding_needs(&settings->job, writer));

    enum exit_status status = job_start(&job, error, &output);
    if (!status_has_result(status))
        return status;
    output.way_to_rest = "pipe into less to see them";
    return job_finish(&job, run_finding_write(&job, &settings->runs, writer, &output), &output, status);
}

const struct command runs_command = {
    .name = "runs",
    .operands = "[INPUT]...",
    .summary = "Find the stretches in which one CPU is busy and all others are idle.",
    .examples = "  perf record -a -g -F 999 sleep 30\n"
                "  perf script | foldstack runs --only-comm java\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { NULL, format_option },
            { "Runs", run_lane_option, offsetof(struct runs_settings, runs) },
            { NULL, run_option_table, offsetof(struct runs_settings, runs) },
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .settings_size = sizeof(struct runs_settings),
    .execute = execute,
};
