/* The part of `diff` that gives a verdict. */
#pragma once

#include "analysis/verdict/repetition.h"
#include "cli/job_settings.h"
#include "cli/messages.h"
#include "output/writer.h"

#define DEFAULT_CONFIDENCE 99

struct given_percent {
    bool is_given;
    double value;
};

struct judging_settings {
    string_vector before, after;
    condition_vector where[SIDE_COUNT];
    struct given_percent fail_above, confidence, percent_limit;
};

static inline double given_or(struct given_percent percent, double otherwise)
{
    return percent.is_given ? percent.value : otherwise;
}

extern const struct cli_option judging_options[];

void judging_settings_deinit(struct judging_settings *settings);

/* Whether --before-where or --after-where was given; and whether any other option was. */
bool judging_has_conditions(const struct judging_settings *settings);
bool judging_needs_verdict(const struct judging_settings *settings);

/* Fails unless the conditions, if there are any, give two sides of the inputs. */
struct error *judging_check_conditions(const struct judging_settings *settings,
                                       const struct job_settings *job);

/* For other commands with the same options. They set a struct given_percent. */
struct error *judging_parse_confidence(void *field, const char *value);
struct error *judging_parse_share(void *field, const char *value);

/* Reads the repetitions and writes the verdict. Two inputs with no --before and --after are one a side. */
enum exit_status judging_execute(const struct judging_settings *settings, struct job_settings *job_settings,
                                 const struct writer *writer, const struct write_options *given);
