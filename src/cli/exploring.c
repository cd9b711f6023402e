#include "cli/exploring.h"

#include <unistd.h>

#include "cli/messages.h"
#include "store/state.h"

#define FIELD(member) offsetof(struct explorer_options, member)

/* clang-format off */
const struct cli_option explorer_option_table[] = {
    { .name = "embed-source", .field = FIELD(embeds_source), .help = "put the sampled source files into the page" },
    { .name = "source-dir", .kind = OPTION_TEXTS, .field = FIELD(source_folders), .value_name = "DIR",
      .help = "look for them in DIR" },
    { .name = "over", .kind = OPTION_TEXT, .field = FIELD(over), .value_name = "KEY",
      .help = "of a batch's folder, as time; --by KEY gives tracks" },
    { 0 },
};
/* clang-format on */

static void words_deinit(string_vector *words)
{
    vector_for_each (word, words)
        free((char *)*word);
    vector_deinit(words);
}

void explorer_options_deinit(struct explorer_options *options)
{
    vector_deinit(&options->source_folders);
    for (enum side side = 0; side < SIDE_COUNT; side++)
        words_deinit(&options->operands[side]);
    words_deinit(&options->verdict_words);
}

static void add_word(string_vector *words, const char *start, const char *rest)
{
    CLEANUP(buffer_deinit) struct buffer word = { 0 };

    buffer_printf(&word, "%s%s", start, rest);
    vector_push(words, memory_copy_string(buffer_slice(&word)));
}

static void add_inputs(string_vector *words, const string_vector *inputs)
{
    vector_for_each (path, inputs)
        add_word(words, (*path)[0] == '-' && (*path)[1] ? "./" : "", *path);
}

static void add_conditions(string_vector *words, const char *option, const condition_vector *conditions)
{
    vector_for_each (condition, conditions)
        add_word(words, option, condition->text);
}

static void add_percent(string_vector *words, const char *option, struct given_percent percent)
{
    CLEANUP(buffer_deinit) struct buffer value = { 0 };

    buffer_printf(&value, "%.10g", percent.value);
    if (percent.is_given)
        add_word(words, option, buffer_string(&value));
}

static void take_from_job(struct explorer_options *options, struct job_settings *job)
{
    if (job->input_format)
        buffer_printf(&job->shaping_options, "--input-format=%s\n", job->input_format->name);
    options->shaping_options = buffer_slice(&job->shaping_options);
    options->symfs = job->debug_paths.symfs;
    options->shows_full_paths = job->read.shows_full_paths;
    options->idle = job->keeps_all_events || job->read.is_off_cpu ? NULL : &job->read.idle;
    options->compare_values = values_compare;
}

static struct error *prepare_keys(const struct explorer_options *options, struct job_settings *job)
{
    if (options->over)
        vector_push(&job->label_keys, options->over);
    if (options->by)
        vector_push(&job->label_keys, options->by);
    vector_for_each (path, &job->inputs) {
        if (job->label_keys.len && !state_exists(*path))
            return error_create(ERROR_USAGE,
                                "--over and --by are for the folder of a batch, and '%s' is none", *path);
    }
    if (options->embeds_source && job_settings_have_folder(job))
        return error_create(ERROR_USAGE,
                            "--embed-source needs the recordings, and not the folder of a batch");
    if (!job->label_keys.len && job_settings_have_folder(job))
        message_note("to see when and where, add keys of the layout, as in --over date --by host");
    return NULL;
}

struct error *exploring_prepare(struct explorer_options *options, struct job_settings *job,
                                const struct writer *writer)
{
    struct read_options *read = &job->read;

    if (options->source_folders.len && !options->embeds_source)
        return error_create(ERROR_USAGE, "--source-dir needs --embed-source");
    if (!writer->is_explorer && (options->embeds_source || options->over))
        return error_create(ERROR_USAGE, "%s is for the explorer; write one with -o FILE.html",
                            options->embeds_source ? "--embed-source" : "--over");
    if (!writer->is_explorer)
        return NULL;
    vector_for_each (folder, &options->source_folders) {
        if (access(*folder, R_OK))
            return error_create(ERROR_FAILED, "cannot read '%s': %m", *folder);
    }
    take_from_job(options, job);
    add_inputs(&options->operands[SIDE_AFTER], &job->inputs);
    add_conditions(&options->operands[SIDE_AFTER], "--where=", &job->where);
    /* A file is found by its path, but that must not get into names. */
    read->shows_full_paths |= options->embeds_source && !read->show_source_lines && !read->shows_context;
    return prepare_keys(options, job);
}

/* It shares its memory with the settings. */
static string_vector inputs_of_side(const struct job_settings *job, const struct judging_settings *judging,
                                    enum side side)
{
    if (judging->before.len || judging->after.len)
        return side == SIDE_BEFORE ? judging->before : judging->after;
    return job->inputs.len == SIDE_COUNT ? (string_vector){ &job->inputs.items[side], 1 } : job->inputs;
}

void exploring_prepare_verdict(struct explorer_options *options, struct job_settings *job,
                               const struct judging_settings *judging, bool normalizes)
{
    string_vector *words = &options->verdict_words;

    take_from_job(options, job);
    if (judging_has_conditions(judging))
        add_inputs(words, &job->inputs);
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        string_vector inputs = inputs_of_side(job, judging, side);

        add_inputs(&options->operands[side], &inputs);
        add_conditions(&options->operands[side], "--where=", &judging->where[side]);
        add_conditions(&options->operands[side], "--where=", &job->where);
        add_conditions(words,
                       side == SIDE_BEFORE ? "--before-where=" : "--after-where=", &judging->where[side]);
        if (!judging_has_conditions(judging)) {
            add_word(words, side == SIDE_BEFORE ? "--before" : "--after", "");
            add_inputs(words, &inputs);
        }
    }
    add_conditions(words, "--where=", &job->where);
    add_percent(words, "--fail-above=", judging->fail_above);
    add_percent(words, "--confidence=", judging->confidence);
    add_percent(words, "--percent-limit=", judging->percent_limit);
    if (normalizes)
        add_word(words, "--normalize", "");
}

struct needs exploring_needs(const struct job_settings *job, const struct writer *writer)
{
    if (!job_settings_have_folder(job))
        return writer->needs;
    return (struct needs){ .labels = job->label_keys.len ? 1U << FIELD_OTHER_LABELS | 1U << FIELD_COMM : 0 };
}
