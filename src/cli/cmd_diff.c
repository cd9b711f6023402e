#include "analysis/comparison.h"
#include "cli/command.h"
#include "cli/drawing.h"
#include "cli/exploring.h"
#include "cli/folder_sides.h"
#include "cli/job.h"
#include "cli/judging.h"
#include "cli/output_choice.h"
#include "cli/overwriting.h"
#include "output/explorer/explorer_writer.h"

#define DEFAULT_LIMIT 20
#define HEX_NUMBER "(?i)0x[0-9a-f]+"
#define HEX_STAND_IN "0x..."

struct diff_settings {
    struct job_settings job;
    unsigned format, limit;
    const struct writer *writer;
    bool normalizes, strips_hex;
    struct drawing_options drawing;
    struct judging_settings judging;
    struct explorer_options explorer;
};

#define FIELD(member) offsetof(struct diff_settings, member)

/* clang-format off */
static const struct cli_option diff_options[] = {
    FORMAT_OPTION(RESULT_COMPARISON, FIELD(format)),
    { .name = "normalize", .letter = 'n', .field = FIELD(normalizes), .help = "scale BEFORE to the total of AFTER; judge shares" },
    { .name = "strip-hex", .letter = 's', .field = FIELD(strips_hex), .help = "write each hex number as 0x..." },
    { .name = "limit", .kind = OPTION_COUNT, .field = FIELD(limit), .value_name = "N", .most = INT32_MAX,
      .help = "rows at each end of the table (default: 20)" },
    { 0 },
};
/* clang-format on */

static struct error *choose_verdict_writer(struct diff_settings *settings)
{
    const char *name = output_formats[RESULT_COMPARISON].names[settings->format];

    if (!settings->format)
        return output_choose_writer(RESULT_VERDICT, 0, settings->job.output, NULL, &settings->writer);
    settings->writer = writers_find(RESULT_VERDICT, name);
    return settings->writer ? NULL
                            : error_create(ERROR_USAGE, "a verdict cannot be written as '%s'; choose %s",
                                           name, output_formats[RESULT_VERDICT].help);
}

static bool has_sides(const struct diff_settings *settings)
{
    return judging_needs_verdict(&settings->judging) || judging_has_conditions(&settings->judging);
}

static bool asks_for_folded_text(const struct diff_settings *settings)
{
    enum compression compression;
    struct slice stem = output_path_stem(settings->job.output ? settings->job.output : "", &compression);

    return settings->format ? !strcmp(output_formats[RESULT_COMPARISON].names[settings->format], "folded")
                            : slice_cut_suffix(&stem, ".folded");
}

static bool is_explorer_path(const char *path)
{
    enum compression compression;

    return slice_ends_with(output_path_stem(path, &compression), verdict_explorer_writer.suffix);
}

/* A format that only a verdict has asks for one too. */
static struct error *choose_writer(struct diff_settings *settings)
{
    if (judging_has_conditions(&settings->judging) && !judging_needs_verdict(&settings->judging) &&
        asks_for_folded_text(settings)) {
        settings->writer = writers_get(RESULT_COMPARISON, 0);
        return NULL;
    }
    if (has_sides(settings) || (settings->format ? !writers_get(RESULT_COMPARISON, settings->format - 1)
                                                 : is_explorer_path(settings->job.output)))
        return choose_verdict_writer(settings);

    struct error *error = output_choose_writer(RESULT_COMPARISON, settings->format, settings->job.output,
                                               NULL, &settings->writer);
    if (!error || settings->format)
        return error;

    struct error *as_verdict = choose_verdict_writer(settings);
    error_destroy(as_verdict ? as_verdict : error);
    return as_verdict ? error : NULL;
}

static struct write_options write_options(const struct diff_settings *settings)
{
    return (struct write_options){ .threads = job_settings_threads(&settings->job),
                                   .normalizes = settings->normalizes,
                                   .limit = settings->limit ? settings->limit : DEFAULT_LIMIT,
                                   .drawing = &settings->drawing,
                                   .explorer = &settings->explorer };
}

static struct error *prepare(struct diff_settings *settings)
{
    struct regex *hex = NULL;

    if (settings->job.inputs.len == 1 && job_settings_have_folder(&settings->job) &&
        !judging_has_conditions(&settings->judging))
        return error_create(ERROR_USAGE,
                            "name the two sides of the folder with --before-where and --after-where");
    if (settings->job.inputs.len != 2 && !has_sides(settings))
        return error_create(
            ERROR_USAGE,
            "name two profiles: foldstack diff BEFORE AFTER; for more, use --before and --after");
    if (settings->drawing.is_chart)
        return error_create(ERROR_USAGE, "a comparison has no order in time, so --flamechart cannot be used");

    struct error *error = judging_check_conditions(&settings->judging, &settings->job);
    if (!error && settings->strips_hex)
        error = regex_create(SLICE(HEX_NUMBER), HEX_STAND_IN, &hex);
    if (hex)
        vector_push(&settings->job.rewrite.renames, hex);
    if (!error)
        error = choose_writer(settings);
    if (error)
        return error;
    job_settings_set_needs(&settings->job, settings->writer->needs);
    if (settings->writer->is_explorer) {
        /* The page's commands fold each side by itself, and only `diff` has --strip-hex. */
        if (hex)
            buffer_append_string(&settings->job.shaping_options,
                                 "--rename=" HEX_NUMBER "=" HEX_STAND_IN "\n");
        exploring_prepare_verdict(&settings->explorer, &settings->job, &settings->judging,
                                  settings->normalizes);
    }
    return NULL;
}

/* The first event of `side` that `other` lacks, or else an empty name. */
static struct slice lone_event(const struct job *side, const struct job *other)
{
    vector_for_each (event, &side->profile.events.events) {
        struct slice name = name_table_get(side->names, event->name);

        if (event->is_chosen && !profile_has_chosen(&other->profile, name_table_intern(other->names, name)))
            return name;
    }
    return SLICE("");
}

/* Empty where it is not known, as of folded text. */
static struct slice what_is_counted(const struct job *side, const struct job *other)
{
    const struct format *format = job_first_format(side);

    if (format && format->event_label)
        return slice_from_string(format->title);
    return lone_event(side, other);
}

static struct error *check_events(const struct job *before, const struct job *after)
{
    struct slice first = what_is_counted(before, after), second = what_is_counted(after, before);
    /* The filter may match `cycles` on one side and `cycles:u` on the other. */
    bool is_asked_for = before->settings->read.event_filter &&
                        !profile_has_chosen(&before->profile, NAME_NONE) &&
                        !profile_has_chosen(&after->profile, NAME_NONE);

    if (!first.len || !second.len || slice_equal(first, second) || is_asked_for)
        return NULL;
    return error_create(
        ERROR_FAILED,
        "cannot compare '%.*s' in '%s' with '%.*s' in '%s'; if both hold one event, pick it with "
        "--event-filter",
        SLICE_ARGS(first), input_display_name(before->settings->inputs.items[0]), SLICE_ARGS(second),
        input_display_name(after->settings->inputs.items[0]));
}

/* Warns if the sides are weighed in different units. Folded text has no unit, so it fits any. */
static struct error *check_units(const struct job *before, const struct job *after)
{
    struct unit_set first = profile_units(&before->profile), second = profile_units(&after->profile);
    struct unit_set both = { 0 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    unit_set_add(&both, first.first);
    unit_set_add(&both, second.first);
    /* A side that mixes units itself has had its warning when it was read. */
    if (!unit_set_is_mixed(&both) || unit_set_is_mixed(&first) || unit_set_is_mixed(&second))
        return NULL;
    buffer_append_string(&text, "the two profiles have different units: ");
    weight_unit_describe(&text, first.first);
    buffer_printf(&text, " in '%s', and ", input_display_name(before->settings->inputs.items[0]));
    weight_unit_describe(&text, second.first);
    buffer_printf(&text, " in '%s'; compare their samples with --weight=samples",
                  input_display_name(after->settings->inputs.items[0]));
    if (!before->settings->is_strict) {
        message_warning("%s", buffer_string(&text));
        return NULL;
    }
    message_error("%s", buffer_string(&text));
    return error_create(ERROR_FAILED, "no result is written, because of --strict");
}

static struct error *compare(struct output_file *output, const struct job *before, struct job *after,
                             const struct diff_settings *settings)
{
    struct error *error = check_events(before, after);
    CLEANUP(comparison_deinit) struct comparison comparison = { 0 };

    if (!error)
        error = check_units(before, after);
    if (error)
        return error;
    if (!comparison_init(&comparison, &before->profile, &after->profile) && comparison.total_before &&
        comparison.total_after)
        message_note("the two profiles have no root frame in common, so every stack differs%s",
                     settings->job.read.no_comm ? "" : "; if the program's name changed, add --no-comm");

    struct write_options options = write_options(settings);
    return settings->writer->write(output, &comparison, &options);
}

/* The settings for reading one side. They share all memory with the command's but the list of conditions. */
static struct job_settings one_side(const struct diff_settings *both, enum side side)
{
    struct job_settings own = both->job;

    own.inputs = (string_vector){ &own.inputs.items[MIN_OF(side, own.inputs.len - 1)], 1 };
    own.where = folder_side_conditions(&both->job, &both->judging.where[side]);
    return own;
}

static void release_side(struct job_settings *own)
{
    vector_deinit(&own->where);
}

static enum exit_status execute(void *context)
{
    struct diff_settings *settings = context;
    struct error *error = prepare(settings);

    if (error)
        return message_status(error, STATUS_USAGE);
    if (settings->writer->shows == RESULT_VERDICT) {
        struct write_options options = write_options(settings);

        return judging_execute(&settings->judging, &settings->job, settings->writer, &options);
    }

    CLEANUP(release_side) struct job_settings before_settings = one_side(settings, SIDE_BEFORE);
    CLEANUP(release_side) struct job_settings after_settings = one_side(settings, SIDE_AFTER);
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(job_deinit) struct job before;
    CLEANUP(job_deinit) struct job after;

    job_init(&before, &before_settings);
    job_init(&after, &after_settings);

    enum exit_status first =
        job_start(&before, overwriting_check(&settings->job, settings->job.output, false), &output);
    enum exit_status second = status_has_result(first) ? job_read(&after) : first;
    if (!status_has_result(second))
        return second;
    return job_finish(&after, compare(&output, &before, &after, settings), &output, MAX_OF(first, second));
}

static void release(void *settings)
{
    judging_settings_deinit(&((struct diff_settings *)settings)->judging);
    explorer_options_deinit(&((struct diff_settings *)settings)->explorer);
}

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Compare two profiles, or tell a regression from noise.",
    .examples = "  foldstack diff old.data new.data --format table\n"
                "  foldstack diff -n old.folded new.folded -o diff.svg\n"
                "  foldstack diff --before old-*.data --after new-*.data --fail-above 3%\n"
                "  foldstack diff out/ --before-where 'date<2026-12-20' --after-where 'date>=2026-12-20'\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { "Comparison", diff_options },
            { "Verdict", judging_options, FIELD(judging) },
            { "Flame graph", drawing_option_table, FIELD(drawing) },
            FOLDER_OPTION_GROUP,
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .settings_size = sizeof(struct diff_settings),
    .execute = execute,
    .release = release,
};
