#include "cli/run_finding.h"

#include <inttypes.h>

#include "base/decimal.h"
#include "output/runs_writer.h"
#include "output/units.h"

/* Whoever gives the option needs no note that suggests it. */
static struct error *parse_tolerance(void *field, const char *value)
{
    struct run_options *options = field;
    struct slice text = slice_from_string(value);
    struct decimal percent;

    slice_cut_suffix(&text, "%");
    if (!decimal_parse(text, &percent) || percent.whole >= 50)
        return error_create(ERROR_USAGE, "give a percentage below 50, such as 5");
    options->tolerance = (uint32_t)percent.whole * (MILLION / 100) + percent.billionths / 100000;
    options->has_tolerance = true;
    return NULL;
}

#define FIELD(member) offsetof(struct run_options, member)

const char *const run_lane_names[] = { "cpu", "thread", NULL };

/* clang-format off */
const struct cli_option run_lane_option[] = {
    { .name = "by", .kind = OPTION_CHOICE, .field = FIELD(by), .value_name = "LANE", .choices = run_lane_names,
      .help = "a run is on one cpu (default) or thread" },
    { 0 },
};

const struct cli_option run_option_table[] = {
    { .name = "interval", .kind = OPTION_CUSTOM, .field = FIELD(interval), .value_name = "TIME",
      .parse = option_parse_interval, .help = "between two samples (default: the median)" },
    { .name = "min-samples", .kind = OPTION_COUNT, .field = FIELD(min_samples), .value_name = "N",
      .most = INT32_MAX, .help = "of a run (default: 4)" },
    { .name = "min-duration", .kind = OPTION_CUSTOM, .field = FIELD(min_duration), .value_name = "TIME",
      .parse = option_parse_duration, .help = "of a run, as in 50ms" },
    { .name = "tolerate", .kind = OPTION_CUSTOM, .value_name = "PERCENT", .parse = parse_tolerance,
      .help = "of a run's samples may be other lanes' (default: 0)" },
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
    if (!report->has_cpus && !report->is_one_thread && options->by == RUN_BY_CPU)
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

static void tell_about_broken_run(const struct run_report *report, const struct name_table *names,
                                  const char *name)
{
    const struct broken_run *broken = &report->broken;
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    if (!broken->pieces)
        return;
    runs_append_thread(&text, names, &(struct run){ .labels = broken->labels });
    buffer_append_string(&text, " cuts a run of ");
    units_append_duration(&text, broken->duration);
    buffer_append_string(&text, " at ");
    units_append_seconds(&text, broken->start, 6, '.');
    message_note("%s: %s into %zu pieces; --tolerate %u joins them", name, buffer_string(&text),
                 broken->pieces, broken->percent);
}

struct error *run_finding_write(struct job *job, const struct run_options *options,
                                const struct writer *writer, struct output_file *file)
{
    CLEANUP(run_reports_deinit) run_report_vector reports = { 0 };
    const char *const *paths = job->settings->inputs.items;
    struct error *error = runs_find(&job->profile, options, &job->settings->read.idle, &reports);

    if (error)
        return error;
    vector_for_each (report, &reports) {
        tell_about(report, options, input_display_name(paths[report->input]));
        tell_about_broken_run(report, job->names, input_display_name(paths[report->input]));
    }

    CLEANUP(memory_release)
    const struct kept_text **texts =
        memory_zeroed(job->settings->inputs.len, sizeof(const struct kept_text *));
    for (size_t i = 0; i < job->settings->inputs.len; i++)
        texts[i] = &job->results[i].text;
    return writer->write(file,
                         &(struct runs_result){ &job->profile, &reports, paths, texts, options->lists_gaps },
                         &(struct write_options){ .threads = job_settings_threads(job->settings) });
}
