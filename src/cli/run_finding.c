#include "cli/run_finding.h"

#include <inttypes.h>

#include "output/runs_writer.h"
#include "output/units.h"

#define FIELD(member) offsetof(struct run_options, member)

/* clang-format off */
const struct cli_option run_option_table[] = {
    { .name = "by", .kind = OPTION_CHOICE, .field = FIELD(by), .value_name = "LANE",
      .choices = (const char *const[]){ "cpu", "thread", NULL }, .help = "a run is on one cpu (default) or thread" },
    { .name = "interval", .kind = OPTION_CUSTOM, .field = FIELD(interval), .value_name = "TIME",
      .parse = option_parse_interval, .help = "between two samples (default: the median)" },
    { .name = "min-samples", .kind = OPTION_COUNT, .field = FIELD(min_samples), .value_name = "N",
      .most = INT32_MAX, .help = "of a run (default: 4)" },
    { .name = "min-duration", .kind = OPTION_CUSTOM, .field = FIELD(min_duration), .value_name = "TIME",
      .parse = option_parse_duration, .help = "of a run, as in 50ms" },
    { .name = "gaps", .field = FIELD(lists_gaps), .help = "also list the stretches with nothing busy" },
    { 0 },
};
/* clang-format on */

struct error *run_finding_prepare(const struct job_settings *settings, const char *path, unsigned format,
                                  const char *fallback, const struct writer **writer)
{
    if (settings->keeps_all_events || settings->read.is_off_cpu)
        return error_create(ERROR_USAGE, "runs are found in the samples of one event, so %s cannot be used",
                            settings->keeps_all_events ? "--all-events" : "--off-cpu");

    struct error *error = output_choose_writer(RESULT_RUNS, format, path, fallback, writer);
    if ((*writer)->needs.text && settings->read.no_comm)
        error_keep_first(
            &error, error_create(ERROR_USAGE,
                                 "the perf format has a comm in each header, so --no-comm cannot be used"));
    return error;
}

struct needs run_finding_needs(const struct job_settings *settings, const struct writer *writer)
{
    struct needs needs = { settings->read.idle.len ? FRAME_FIELD_SHOWN_SOURCE : 0, .timeline = true,
                           .times_for = "finding runs" };

    needs_add(&needs, writer->needs);
    return needs;
}

static void tell_about(const struct run_report *report, const struct run_options *options, const char *name)
{
    CLEANUP(buffer_deinit) struct buffer interval = { 0 };
    size_t lanes = report->lanes.len;

    if (!report->samples)
        return;
    if (!report->has_cpus && options->by == RUN_BY_CPU)
        message_note(
            "%s has no CPU numbers, so it is taken by thread; record them with perf record --sample-cpu",
            name);
    if (!report->interval) {
        message_note("%s: no runs, as the sampling interval cannot be told from %" PRIu64
                     " sample%s; give --interval",
                     name, report->samples, plural(report->samples));
    } else if (!report->runs.len) {
        units_append_duration(&interval, report->interval);
        message_note("%s: no runs in %" PRIu64
                     " samples on %zu %s%s, taken every %s; %.1f%% are idle or filtered out",
                     name, report->samples, lanes, report->has_cpus ? "CPU" : "thread", plural(lanes),
                     buffer_string(&interval),
                     100.0 * (double)(report->samples - report->busy_len) / (double)report->samples);
    }
}

struct error *run_finding_write(struct job *job, const struct run_options *options,
                                const struct writer *writer, struct output_file *file)
{
    CLEANUP(run_reports_deinit) run_report_vector reports = { 0 };
    const char *const *paths = job->settings->inputs.items;
    struct error *error = runs_find(&job->profile, options, &job->settings->read.idle, &reports);

    if (error)
        return error;
    vector_for_each (report, &reports)
        tell_about(report, options, input_display_name(paths[report->input]));

    CLEANUP(memory_release)
    const struct kept_text **texts =
        memory_zeroed(job->settings->inputs.len, sizeof(const struct kept_text *));
    for (size_t i = 0; i < job->settings->inputs.len; i++)
        texts[i] = &job->results[i].text;
    return writer->write(file,
                         &(struct runs_result){ &job->profile, &reports, paths, texts, options->lists_gaps },
                         &(struct write_options){ .threads = job_settings_threads(job->settings) });
}
