#include "cli/command.h"
#include "cli/drawing.h"
#include "cli/job.h"
#include "cli/output_choice.h"
#include "formats/folded.h"

struct flamegraph_settings {
    struct job_settings job;
    unsigned format;
    struct drawing_options drawing;
};

/* clang-format off */
static const struct cli_option format_option[] = {
    FORMAT_OPTION(RESULT_FLAME_GRAPH, offsetof(struct flamegraph_settings, format)),
    { 0 },
};
/* clang-format on */

static struct error *draw(struct output_file *output, struct job *job, const struct writer *writer,
                          const struct drawing_options *options)
{
    bool is_comparison = job_first_format(job) == &comparison_format;

    for (size_t i = 0; i < job->settings->inputs.len; i++) {
        if (job_has_read(job, i) && (job->results[i].format == &comparison_format) != is_comparison)
            return error_create(ERROR_FAILED, "a comparison and a plain profile cannot be drawn as one");
    }
    if (is_comparison && options->is_chart)
        return error_create(ERROR_FAILED,
                            "a comparison has no order in time, so --flamechart cannot be used");

    CLEANUP(comparison_deinit) struct comparison comparison = { 0 };
    if (is_comparison) {
        comparison_init_from_labels(&comparison, &job->profile);
        job->stats.total = profile_total(&job->profile);
        job->stats.stacks = job->profile.tree.tallies.len;
    }
    return writer->write(output, &(struct flame_subject){ &job->profile, is_comparison ? &comparison : NULL },
                         &(struct write_options){ .drawing = options });
}

static enum exit_status execute(void *context)
{
    struct flamegraph_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    const struct writer *writer;
    struct error *error =
        output_choose_writer(RESULT_FLAME_GRAPH, settings->format, settings->job.output, NULL, &writer);
    struct needs needs = writer->needs;

    needs.timeline |= settings->drawing.is_chart;
    needs.frame_fields |= drawing_frame_fields(&settings->drawing);
    if (!error)
        error = drawing_check_focus(&settings->drawing, writer);
    job_settings_set_needs(&settings->job, needs);

    enum exit_status status = job_start(&job, error, &output);
    if (!status_has_result(status))
        return status;
    return job_finish(&job, draw(&output, &job, writer, &settings->drawing), &output, status);
}

static void release(void *settings)
{
    drawing_options_deinit(&((struct flamegraph_settings *)settings)->drawing);
}

const struct command flamegraph_command = {
    .name = "flamegraph",
    .operands = "[INPUT]...",
    .summary = "Draw a flame graph, as an SVG that zooms and searches.",
    .examples = "  foldstack flamegraph perf.data -o cpu.svg\n"
                "  foldstack diff old.data new.data | foldstack flamegraph > diff.svg\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { NULL, format_option },
            { "Flame graph", drawing_option_table, offsetof(struct flamegraph_settings, drawing) },
            { NULL, drawing_focus_option, offsetof(struct flamegraph_settings, drawing) },
            FOLDER_OPTION_GROUP,
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .settings_size = sizeof(struct flamegraph_settings),
    .execute = execute,
    .release = release,
};
