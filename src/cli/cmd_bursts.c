#include <inttypes.h>

#include "base/wording.h"
#include "cli/command.h"
#include "cli/job.h"
#include "cli/output_choice.h"
#include "output/bursts_writer.h"
#include "output/units.h"

/* With samples further apart, a burst of the least duration has too few. */
#define INTERVALS_IN_BURST 4

struct bursts_settings {
    struct job_settings job;
    unsigned format;
    struct burst_options bursts;
};

#define FIELD(member) offsetof(struct bursts_settings, member)

/* clang-format off */
static const struct cli_option format_option[] = {
    FORMAT_OPTION(RESULT_BURSTS, FIELD(format)),
    { 0 },
};

static const struct cli_option burst_options[] = {
    { .name = "min-duration", .kind = OPTION_CUSTOM, .field = FIELD(bursts.min_duration), .value_name = "TIME",
      .parse = option_parse_interval, .help = "of a burst (default: 50ms)" },
    { .name = "edges", .field = FIELD(bursts.lists_edges), .help = "also list the starts and ends of threads" },
    { 0 },
};
/* clang-format on */

static void tell_about_edges(const struct burst_report *report, const struct name_table *names,
                             const char *name)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    const struct burst *largest = report->edges.items;

    if (!report->edges.len)
        return;
    vector_for_each (edge, &report->edges)
        largest = edge->samples > largest->samples ? edge : largest;
    buffer_append(&text, name_table_get(names, largest->function));
    buffer_append_string(&text, " for ");
    units_append_duration(&text, largest->end - largest->start);
    buffer_append_string(&text, " in ");
    bursts_append_thread(&text, names, largest);
    message_note("%s: left out %zu stretch%s where a thread's samples start or end%s %s; --edges lists %s",
                 name, report->edges.len, report->edges.len == 1 ? "" : "es",
                 report->edges.len == 1 ? ":" : ", such as", buffer_string(&text),
                 report->edges.len == 1 ? "it" : "them");
}

static void tell_about_rate(const struct burst_report *report, const struct burst_options *options,
                            const char *name)
{
    CLEANUP(buffer_deinit) struct buffer interval = { 0 };
    uint64_t least = options->min_duration ? options->min_duration : BURST_MIN_DURATION;

    if (report->samples && !report->interval) {
        message_note("%s: no bursts, as the sampling interval cannot be told from %" PRIu64 " sample%s", name,
                     report->samples, plural(report->samples));
    } else if (report->interval > least / INTERVALS_IN_BURST) {
        units_append_duration(&interval, report->interval);
        message_note(
            "%s has a sample only every %s, which hides short bursts; record with perf record -F 999", name,
            buffer_string(&interval));
    }
}

static struct error *write_bursts(struct job *job, const struct burst_options *options,
                                  const struct writer *writer, struct output_file *file)
{
    CLEANUP(burst_reports_deinit) burst_report_vector reports = { 0 };
    const char *const *paths = job->settings->inputs.items;
    struct error *error = bursts_find(&job->profile, options, &job->settings->read.idle, &reports);

    if (error)
        return error;
    vector_for_each (report, &reports) {
        tell_about_rate(report, options, input_display_name(paths[report->input]));
        tell_about_edges(report, job->names, input_display_name(paths[report->input]));
    }
    return writer->write(file, &(struct bursts_result){ &job->profile, &reports, paths },
                         &(struct write_options){ 0 });
}

static enum exit_status execute(void *context)
{
    struct bursts_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    const struct writer *writer = NULL;
    struct error *error =
        output_choose_writer(RESULT_BURSTS, settings->format, settings->job.output, NULL, &writer);
    if (!error && (settings->job.keeps_all_events || settings->job.read.is_off_cpu))
        error =
            error_create(ERROR_USAGE, "bursts are found in the samples of one event, so %s cannot be used",
                         settings->job.keeps_all_events ? "--all-events" : "--off-cpu");

    unsigned fields = BURST_FRAME_FIELDS | (settings->job.read.idle.len ? FRAME_FIELD_SHOWN_SOURCE : 0);
    job_settings_set_needs(&settings->job,
                           (struct needs){ fields, .timeline = true, .times_for = "finding bursts" });

    enum exit_status status = job_start(&job, error, &output);
    if (!status_has_result(status))
        return status;
    output.way_to_rest = "pipe into less to see them";
    return job_finish(&job, write_bursts(&job, &settings->bursts, writer, &output), &output, status);
}

const struct command bursts_command = {
    .name = "bursts",
    .operands = "[INPUT]...",
    .summary = "Find when a function had far more of the samples than usual.",
    .examples = "  perf record -g -F 999 -p PID sleep 30\n"
                "  foldstack bursts perf.data\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { NULL, format_option },
            { "Bursts", burst_options },
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .settings_size = sizeof(struct bursts_settings),
    .execute = execute,
};
