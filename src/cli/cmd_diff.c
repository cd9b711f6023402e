#include "analysis/comparison.h"
#include "cli/command.h"
#include "cli/drawing.h"
#include "cli/output_choice.h"
#include "cli/overwriting.h"
#include "output/change_writer.h"
#include "output/folded_writer.h"

#define DEFAULT_LIMIT 20

enum diff_format {
    DIFF_BY_SUFFIX,
    DIFF_FOLDED,
    DIFF_SVG,
    DIFF_TABLE,
};

static const char *const format_names[] = { "", "folded", "svg", "table", NULL };
static const char *const suffixes[] = { "", ".folded", ".svg", "" };

struct diff_settings {
    struct job_settings job;
    unsigned format, limit;
    bool normalizes, strips_hex;
    struct drawing_options drawing;
};

#define FIELD(member) offsetof(struct diff_settings, member)

/* clang-format off */
static const struct cli_option diff_options[] = {
    { .name = "format", .kind = OPTION_CHOICE, .field = FIELD(format), .value_name = "FORMAT",
      .choices = format_names, .help = "folded, svg or table" },
    { .name = "normalize", .letter = 'n', .field = FIELD(normalizes), .help = "scale BEFORE to the total of AFTER" },
    { .name = "strip-hex", .letter = 's', .field = FIELD(strips_hex), .help = "write each hex number as 0x..." },
    { .name = "limit", .kind = OPTION_COUNT, .field = FIELD(limit), .value_name = "N", .most = INT32_MAX,
      .help = "rows at each end of the table (default: 20)" },
    { 0 },
};
/* clang-format on */

static struct error *prepare(struct diff_settings *settings)
{
    struct regex *hex = NULL;

    if (settings->job.inputs.len != 2)
        return error_create(ERROR_USAGE, "name two profiles: foldstack diff BEFORE AFTER");
    if (settings->drawing.is_chart)
        return error_create(ERROR_USAGE, "a comparison has no order in time, so --flamechart cannot be used");

    struct error *error = settings->strips_hex ? regex_create(SLICE("(?i)0x[0-9a-f]+"), "0x...", &hex) : NULL;
    if (hex)
        vector_push(&settings->job.rewrite.renames, hex);
    return error ? error
                 : output_choose_format(&(struct output_formats){ format_names, suffixes },
                                        settings->job.output, DIFF_FOLDED, &settings->format);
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

static struct error *compare(struct output_file *output, const struct job *before, struct job *after,
                             const struct diff_settings *settings)
{
    struct error *error = check_events(before, after);
    bool has_both = before->total.weight && after->total.weight;

    if (error)
        return error;
    if (!comparison_join(&after->profile, &before->profile) && has_both)
        message_note("the two profiles have no root frame in common, so every stack differs%s",
                     settings->job.read.no_comm ? "" : "; if the program's name changed, add --no-comm");
    if (settings->format == DIFF_SVG)
        return drawing_write(output, after, &settings->drawing,
                             settings->normalizes && has_both
                                 ? (double)after->total.weight / (double)before->total.weight
                                 : 1);
    if (settings->format == DIFF_TABLE) {
        changes_write_table(output, &after->profile, profile_unit(&after->profile),
                            settings->limit ? settings->limit : DEFAULT_LIMIT);
        return NULL;
    }
    if (settings->normalizes)
        comparison_normalize(&after->profile);
    folded_write_comparison(output, &after->profile, job_settings_threads(after->settings));
    return NULL;
}

/* It borrows all that it points to. */
static struct job_settings one_side(const struct job_settings *both, size_t index)
{
    struct job_settings side = *both;

    side.inputs = (string_vector){ &both->inputs.items[index], 1 };
    return side;
}

static enum exit_status execute(void *context)
{
    struct diff_settings *settings = context;
    struct error *error = prepare(settings);

    if (error)
        return message_status(error, STATUS_USAGE);

    struct job_settings before_settings = one_side(&settings->job, 0),
                        after_settings = one_side(&settings->job, 1);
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

const struct command diff_command = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Compare two profiles, as text, a flame graph or a table.",
    .examples = "  foldstack diff old.data new.data --format table\n"
                "  foldstack diff -n old.folded new.folded -o diff.svg\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { "Comparison", diff_options },
            { "Flame graph", drawing_option_table, FIELD(drawing) },
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .settings_size = sizeof(struct diff_settings),
    .execute = execute,
};
