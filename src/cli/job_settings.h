/* The options that every command shares: what to read, and how. */
#pragma once

#include "analysis/renamer.h"
#include "cli/options.h"
#include "formats/format.h"
#include "store/condition.h"
#include "symbols/debug_search.h"

#define THREAD_LIMIT 1024

struct job_settings {
    string_vector inputs;
    const char *output;
    unsigned threads;
    size_t chunk_size;
    uint64_t window; /* of a live job: the nanoseconds before the newest sample that count; 0 for all */
    const struct format *input_format;
    bool shows_stats, is_strict, is_quiet, shows_help, shows_version;
    bool has_old_name; /* the program was called by that of a script */
    bool keeps_all_events, is_in_time_order;
    bool is_mergeable; /* the result is folded text, which may replace an input that is */
    struct read_options read;
    struct rewrite_options rewrite;
    struct debug_paths debug_paths;
    condition_vector where;        /* for the inputs that are folders of a batch */
    string_vector label_keys;      /* those of their keys or labels by which samples are told apart */
    struct buffer shaping_options; /* see options_parse() */
};

extern const struct cli_option output_option[], output_folder_option[], general_options[], event_options[],
    frame_options[], source_options[], filter_options[], where_option[];

/* For a command's list of groups. */
/* clang-format off */
#define SAMPLE_OPTION_GROUPS \
    { "Events", event_options, .shapes_stacks = true }, { "Frames", frame_options, .shapes_stacks = true }, \
    { "Source", source_options, .shapes_stacks = true }, { "Filters", filter_options, .shapes_stacks = true }
#define FOLDER_OPTION_GROUP { "A batch's folder", where_option }
#define FORMAT_OPTION_GROUPS FORMAT_OPTION_GROUPS_AT(offsetof(struct job_settings, read.own))
/* clang-format on */

void job_settings_deinit(struct job_settings *settings);

unsigned job_settings_threads(const struct job_settings *settings);

/* Whether an input is the folder of a batch. */
bool job_settings_have_folder(const struct job_settings *settings);

/* Whether options may leave out samples or frames. */
bool job_settings_filter(const struct job_settings *settings);

/* Says what all of the command's results need. Reading keeps that, and what the options need on the way. */
void job_settings_set_needs(struct job_settings *settings, struct needs needs);

/* Checks the options against each other. */
struct error *job_settings_complete(struct job_settings *settings);
