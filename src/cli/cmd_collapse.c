#include "cli/command.h"
#include "cli/drawing.h"
#include "cli/exploring.h"
#include "cli/overwriting.h"
#include "cli/run_finding.h"

struct collapse_settings {
    struct job_settings job;
    unsigned format;
    const struct writer *writer;
    const char *runs_path;
    const struct writer *runs_writer;
    struct run_options runs;
    struct drawing_options drawing;
    struct explorer_options explorer;
};

#define FIELD(member) offsetof(struct collapse_settings, member)

/* clang-format off */
static const struct cli_option collapse_options[] = {
    FORMAT_OPTION(RESULT_PROFILE, FIELD(format)),
    { .name = "nthreads", .letter = 'n', .kind = OPTION_COUNT, .field = FIELD(job.threads), .value_name = "N",
      .most = THREAD_LIMIT, .help = "the same as --threads" },
    { .name = "time-order", .field = FIELD(job.is_in_time_order), .help = "write stacks in the order of their samples" },
    { 0 },
};

static const struct cli_option runs_option[] = {
    { .name = "runs", .kind = OPTION_TEXT, .field = FIELD(runs_path), .value_name = "FILE",
      .help = "also write the single-CPU runs to FILE" },
    { .name = "by", .kind = OPTION_TEXT, .field = FIELD(explorer.by), .value_name = "LANE", .choices = run_lane_names,
      .help = "a run is on one cpu (default) or thread; or see --over" },
    { 0 },
};
/* clang-format on */

static struct needs needs_of_stacks(const struct collapse_settings *settings)
{
    struct needs needs = settings->writer->is_explorer ? exploring_needs(&settings->job, settings->writer)
                                                       : settings->writer->needs;

    needs.timeline |=
        settings->job.is_in_time_order || (settings->writer->is_flame_graph && settings->drawing.is_chart);
    needs.frame_fields |= drawing_frame_fields(&settings->drawing);
    return needs;
}

/* --by names a key where the explorer shows a batch's folder, and otherwise the lane of a run. */
static struct error *choose_lane(struct collapse_settings *settings)
{
    const char *name = settings->explorer.by;
    unsigned lane = 0;

    if (!name || (settings->writer->is_explorer && job_settings_have_folder(&settings->job)))
        return NULL;

    struct error *reason = option_parse_choice(run_lane_names, name, &lane);
    struct error *error =
        reason ? error_create(ERROR_USAGE, "invalid value '%s' for '--by': %s", name, reason->message) : NULL;
    error_destroy(reason);
    settings->runs.by = lane;
    settings->explorer.by = NULL;
    return error;
}

static struct error *prepare(struct collapse_settings *settings, struct output_file *runs)
{
    const char *path = settings->job.output;
    struct error *error =
        output_choose_writer(RESULT_PROFILE, settings->format, path, NULL, &settings->writer);

    settings->job.is_mergeable = settings->writer->is_mergeable;
    if (!error)
        error = choose_lane(settings);
    if (!error)
        error = exploring_prepare(&settings->explorer, &settings->job, settings->writer);
    if (!error && settings->runs_path) {
        if (overwriting_is_same_output(settings->runs_path, path))
            return error_create(ERROR_USAGE, "the stacks and the runs need a file each");
        error = run_finding_prepare(&settings->job, settings->runs_path, 0, NULL, &settings->runs_writer);
        if (!error)
            error = overwriting_check(&settings->job, settings->runs_path, false);
        if (!error)
            error = output_file_open(runs, settings->runs_path);
    }
    if (settings->writer->is_flame_graph) {
        settings->drawing.is_chart |= settings->job.is_in_time_order;
    } else if (!error && !settings->writer->is_explorer &&
               (settings->drawing.is_chart || settings->drawing.is_reversed || settings->drawing.title)) {
        message_note("the options of a flame graph change only a picture; write one with -o FILE.svg");
    }

    if (!error)
        error = drawing_check_focus(&settings->drawing, settings->writer);

    struct needs needs = needs_of_stacks(settings);
    if (settings->runs_path && !error)
        needs_add(&needs, run_finding_needs(&settings->job, settings->runs_writer));
    job_settings_set_needs(&settings->job, needs);
    return error;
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

    struct error *error =
        settings->writer->write(&output, &job.profile,
                                &(struct write_options){ .threads = job_settings_threads(&settings->job),
                                                         .is_in_time_order = settings->job.is_in_time_order,
                                                         .drawing = &settings->drawing,
                                                         .explorer = &settings->explorer });
    if (!error && settings->runs_path) {
        /* Neither file replaces an older one before both are written. */
        output_file_flush(&output);
        profile_merge_frames(&job.profile,
                             run_finding_needs(&settings->job, settings->runs_writer).frame_fields);
        error = run_finding_write(&job, &settings->runs, settings->runs_writer, &runs);
        if (!error && (!output.error || output.error->kind == ERROR_CLOSED_PIPE))
            error = output_file_commit(&runs);
    }
    return job_finish(&job, error, &output, status);
}

static void release(void *settings)
{
    drawing_options_deinit(&((struct collapse_settings *)settings)->drawing);
    explorer_options_deinit(&((struct collapse_settings *)settings)->explorer);
}

const struct command collapse_command = {
    .name = "collapse",
    .operands = "[INPUT]...",
    .summary = "Fold profiler output into one line per distinct stack.",
    .examples = "  perf script | foldstack > out.folded\n"
                "  foldstack perf.data -o cpu.svg\n"
                "  foldstack perf.data -o cpu.html\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { NULL, collapse_options },
            FOLDER_OPTION_GROUP,
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { "Runs", runs_option },
            { NULL, run_option_table, FIELD(runs) },
            { "Flame graph, for --format svg", drawing_option_table, FIELD(drawing) },
            { NULL, drawing_focus_option, FIELD(drawing) },
            { "Explorer, for --format html", explorer_option_table, FIELD(explorer) },
            { 0 },
        },
    .settings_size = sizeof(struct collapse_settings),
    .execute = execute,
    .release = release,
};
