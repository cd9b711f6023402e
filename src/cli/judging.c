#include "cli/judging.h"

#include <math.h>

#include "base/decimal.h"
#include "cli/folder_sides.h"
#include "cli/overwriting.h"
#include "cli/repetition_doubts.h"
#include "input/input.h"
#include "output/verdict/verdict_result.h"
#include "store/state.h"

#define DEFAULT_PERCENT_LIMIT 1

static struct error *parse_between(struct given_percent *percent, const char *value, double least,
                                   double most, const char *hint)
{
    struct slice text = slice_from_string(value);

    slice_cut_suffix(&text, "%");
    percent->is_given = true;
    if (decimal_parse_real(text, &percent->value) && percent->value >= least && percent->value <= most)
        return NULL;
    return error_create(ERROR_USAGE, "give a percentage%s", hint);
}

static struct error *parse_rise(void *field, const char *value)
{
    return parse_between(field, value, 0, INFINITY, ", as in 3%");
}

/* 0.99 is refused, as it is surely not meant as a percentage. */
struct error *judging_parse_confidence(void *field, const char *value)
{
    return parse_between(field, value, 50, 99.9999991, " of at least 50 and below 100, as in 99%");
}

struct error *judging_parse_share(void *field, const char *value)
{
    return parse_between(field, value, 0, 100, " from 0 to 100");
}

#define FIELD(member) offsetof(struct judging_settings, member)

/* clang-format off */
const struct cli_option judging_options[] = {
    { .name = "before", .kind = OPTION_INPUTS, .field = FIELD(before), .value_name = "FILE",
      .help = "the old repetitions: all files up to the next option" },
    { .name = "after", .kind = OPTION_INPUTS, .field = FIELD(after), .value_name = "FILE",
      .help = "the new ones, likewise" },
    { .name = "before-where", .kind = OPTION_CUSTOM, .field = FIELD(where[SIDE_BEFORE]), .value_name = "CONDITION",
      .parse = conditions_parse, .help = "the old files of a batch's folder" },
    { .name = "after-where", .kind = OPTION_CUSTOM, .field = FIELD(where[SIDE_AFTER]), .value_name = "CONDITION",
      .parse = conditions_parse, .help = "the new ones" },
    { .name = "fail-above", .kind = OPTION_CUSTOM, .field = FIELD(fail_above), .value_name = "PERCENT",
      .parse = parse_rise, .help = "end with status 4 if a larger rise is found" },
    { .name = "confidence", .kind = OPTION_CUSTOM, .field = FIELD(confidence), .value_name = "PERCENT",
      .parse = judging_parse_confidence, .help = "for the whole comparison (default: 99)" },
    { .name = "percent-limit", .kind = OPTION_CUSTOM, .field = FIELD(percent_limit), .value_name = "P",
      .parse = judging_parse_share, .help = "functions under P percent never fail (default: 1)" },
    { 0 },
};
/* clang-format on */

void judging_settings_deinit(struct judging_settings *settings)
{
    vector_deinit(&settings->before);
    vector_deinit(&settings->after);
    conditions_deinit(&settings->where[SIDE_BEFORE]);
    conditions_deinit(&settings->where[SIDE_AFTER]);
}

bool judging_has_conditions(const struct judging_settings *settings)
{
    return settings->where[SIDE_BEFORE].len || settings->where[SIDE_AFTER].len;
}

struct error *judging_check_conditions(const struct judging_settings *settings,
                                       const struct job_settings *job)
{
    if (!judging_has_conditions(settings))
        return NULL;
    vector_for_each (path, &job->inputs) {
        if (!state_exists(*path))
            return error_create(
                ERROR_USAGE,
                "--before-where and --after-where select from the folder of a batch, and '%s' is none",
                input_display_name(*path));
    }
    if (job->inputs.len > SIDE_COUNT)
        return error_create(ERROR_USAGE, "name one folder of a batch, or one for each side");
    if (job->inputs.len == 1 && !(settings->where[SIDE_BEFORE].len && settings->where[SIDE_AFTER].len))
        return error_create(
            ERROR_USAGE,
            "name both sides: foldstack diff FOLDER --before-where CONDITION --after-where CONDITION");
    return NULL;
}

bool judging_needs_verdict(const struct judging_settings *settings)
{
    return settings->before.len || settings->after.len || settings->fail_above.is_given ||
           settings->confidence.is_given || settings->percent_limit.is_given;
}

static bool is_listed(const string_vector *list, const char *argument)
{
    vector_for_each (listed, list) {
        if (*listed == argument)
            return true;
    }
    return false;
}

/* Puts those before first. */
static struct error *order_inputs(const struct judging_settings *settings, string_vector *inputs)
{
    const string_vector *before = &settings->before, *after = &settings->after;

    if (!before->len && !after->len && (inputs->len == 2 || judging_has_conditions(settings)))
        return NULL;
    if (!before->len || !after->len)
        return error_create(ERROR_USAGE, "name both sides: foldstack diff --before FILE... --after FILE...");
    for (size_t i = 0; inputs->len > before->len + after->len; i++) {
        if (!is_listed(before, inputs->items[i]) && !is_listed(after, inputs->items[i]))
            return error_create(ERROR_USAGE, "'%s' is on no side; put it right after --before or --after",
                                inputs->items[i]);
    }
    memcpy(inputs->items, before->items, before->len * sizeof(*inputs->items));
    memcpy(inputs->items + before->len, after->items, after->len * sizeof(*inputs->items));
    return NULL;
}

/* The files of a folder are repetitions by themselves, so it makes up a whole side. */
static struct error *check_folders(const struct job_settings *job)
{
    vector_for_each (path, &job->inputs) {
        if (job->inputs.len > SIDE_COUNT || !state_exists(*path))
            return error_create(ERROR_USAGE,
                                "a verdict is on files, or on one folder of a batch on each side");
    }
    return job->keeps_all_events
               ? error_create(ERROR_USAGE,
                              "a verdict on a folder is on one event; pick it with --event-filter")
               : NULL;
}

static enum exit_status write_verdict(struct repetition_job *job, const struct verdict *verdict,
                                      struct output_file *output, const struct writer *writer,
                                      const struct write_options *options)
{
    CLEANUP(comparison_deinit) struct comparison comparison = { 0 };
    struct verdict_result result = { verdict, job->unit, job->left_out,
                                     job->keeps_stacks ? &comparison : NULL };
    enum exit_status status = verdict->options.is_incomplete ? STATUS_INPUT_LOST
                              : verdict->fails               ? STATUS_SLOWER
                                                             : STATUS_OK;

    if (job->keeps_stacks)
        comparison_init(&comparison, &job->stacks[SIDE_BEFORE], &job->stacks[SIDE_AFTER]);

    return job_finish(&job->job, writer->write(output, &result, options), output, status);
}

enum exit_status judging_execute(const struct judging_settings *settings, struct job_settings *job_settings,
                                 const struct writer *writer, const struct write_options *given)
{
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    struct error *error = order_inputs(settings, &job_settings->inputs);
    bool has_folder = job_settings_have_folder(job_settings);
    struct write_options options = *given;

    options.normalizes |= has_folder;
    if (!error && has_folder)
        error = check_folders(job_settings);
    if (!error)
        error = overwriting_check(job_settings, job_settings->output, false);
    if (!error)
        error = output_file_open(&output, job_settings->output);
    if (error)
        return message_status(error, STATUS_NO_RESULT);

    CLEANUP(repetition_job_deinit) struct repetition_job job;
    repetition_job_init(&job, job_settings, MAX_OF(settings->before.len, 1),
                        writer->is_flame_graph || writer->is_explorer);

    enum exit_status status =
        has_folder ? folder_sides_read(&job, settings->where) : repetition_job_read(&job);
    if (!status_has_result(status))
        return status;

    CLEANUP(verdict_deinit) struct verdict verdict;
    verdict_init(&verdict, job.sides, job.job.names,
                 &(struct verdict_options){
                     .confidence = given_or(settings->confidence, DEFAULT_CONFIDENCE),
                     .percent_limit = given_or(settings->percent_limit, DEFAULT_PERCENT_LIMIT),
                     .fail_above = given_or(settings->fail_above, INFINITY),
                     .judges_shares = options.normalizes,
                     .counts_samples = job.counts_samples,
                     .is_incomplete = status == STATUS_INPUT_LOST,
                 });
    error = repetition_doubts_tell(&job, &verdict);
    return error ? message_status(error, STATUS_NO_RESULT)
                 : write_verdict(&job, &verdict, &output, writer, &options);
}
