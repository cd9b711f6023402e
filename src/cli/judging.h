/* The part of `diff` that gives a verdict. */
#pragma once

#include "cli/job_settings.h"
#include "cli/messages.h"
#include "output/writer.h"

struct given_percent {
    bool is_given;
    double value;
};

struct judging_settings {
    string_vector before, after;
    struct given_percent fail_above, confidence, percent_limit;
};

extern const struct cli_option judging_options[];

void judging_settings_deinit(struct judging_settings *settings);

/* Whether any of the options was given. */
bool judging_is_asked_for(const struct judging_settings *settings);

/* Reads the repetitions and writes the verdict. Two inputs with no --before and --after are one a side. */
enum exit_status judging_execute(const struct judging_settings *settings, struct job_settings *job,
                                 const struct writer *writer, const struct write_options *options);
