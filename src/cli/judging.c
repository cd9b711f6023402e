#include "cli/judging.h"

#include <math.h>

#include "base/decimal.h"
#include "cli/overwriting.h"
#include "cli/repetition_doubts.h"
#include "output/verdict/verdict_result.h"

#define DEFAULT_CONFIDENCE 99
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
static struct error *parse_confidence(void *field, const char *value)
{
    return parse_between(field, value, 50, 99.9999991, " of at least 50 and below 100, as in 99%");
}

static struct error *parse_share(void *field, const char *value)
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
    { .name = "fail-above", .kind = OPTION_CUSTOM, .field = FIELD(fail_above), .value_name = "PERCENT",
      .parse = parse_rise, .help = "end with status 4 if a larger rise is found" },
    { .name = "confidence", .kind = OPTION_CUSTOM, .field = FIELD(confidence), .value_name = "PERCENT",
      .parse = parse_confidence, .help = "for the whole comparison (default: 99)" },
    { .name = "percent-limit", .kind = OPTION_CUSTOM, .field = FIELD(percent_limit), .value_name = "P",
      .parse = parse_share, .help = "functions under P percent never fail (default: 1)" },
    { 0 },
};
/* clang-format on */

void judging_settings_deinit(struct judging_settings *settings)
{
    vector_deinit(&settings->before);
    vector_deinit(&settings->after);
}

bool judging_is_asked_for(const struct judging_settings *settings)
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

    if (!before->len && !after->len && inputs->len == 2)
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

static double given_or(struct given_percent percent, double otherwise)
{
    return percent.is_given ? percent.value : otherwise;
}

static enum exit_status write_verdict(struct repetition_job *job, const struct verdict *verdict,
                                      struct output_file *output, const struct writer *writer,
                                      const struct write_options *options)
{
    CLEANUP(comparison_deinit) struct comparison comparison = { 0 };
    struct verdict_result result = { verdict, job->unit, job->left_out,
                                     job->keeps_stacks ? &comparison : NULL };
    enum exit_status status = job->left_out.len ? STATUS_INPUT_LOST
                              : verdict->fails  ? STATUS_SLOWER
                                                : STATUS_OK;

    if (job->keeps_stacks)
        comparison_init(&comparison, &job->stacks[SIDE_BEFORE], &job->stacks[SIDE_AFTER]);

    return job_finish(&job->job, writer->write(output, &result, options), output, status);
}

enum exit_status judging_execute(const struct judging_settings *settings, struct job_settings *job_settings,
                                 const struct writer *writer, const struct write_options *options)
{
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    struct error *error = order_inputs(settings, &job_settings->inputs);

    if (!error)
        error = overwriting_check(job_settings, job_settings->output, false);
    if (!error)
        error = output_file_open(&output, job_settings->output);
    if (error)
        return message_status(error, STATUS_NO_RESULT);

    CLEANUP(repetition_job_deinit) struct repetition_job job;
    repetition_job_init(&job, job_settings, MAX_OF(settings->before.len, 1), writer->is_flame_graph);
    if (!status_has_result(repetition_job_read(&job)))
        return STATUS_NO_RESULT;

    CLEANUP(verdict_deinit) struct verdict verdict;
    verdict_init(&verdict, job.sides, job.job.names,
                 &(struct verdict_options){
                     .confidence = given_or(settings->confidence, DEFAULT_CONFIDENCE),
                     .percent_limit = given_or(settings->percent_limit, DEFAULT_PERCENT_LIMIT),
                     .fail_above = given_or(settings->fail_above, INFINITY),
                     .judges_shares = options->normalizes,
                     .counts_samples = job.counts_samples,
                     .is_incomplete = job.left_out.len > 0,
                 });
    error = repetition_doubts_tell(&job, &verdict);
    return error ? message_status(error, STATUS_NO_RESULT)
                 : write_verdict(&job, &verdict, &output, writer, options);
}
