#include "cli/command.h"
#include "cli/folder_input.h"
#include "cli/job.h"
#include "cli/judging.h"
#include "cli/output_choice.h"
#include "output/trend/trend_result.h"
#include "output/trend/trend_writers.h"
#include "store/history/trend_search.h"

#define DEFAULT_PERCENT_LIMIT 0.05
#define DEFAULT_MEMORY_LIMIT (1024 * MIB)
/* Beside the weights: the program, the names and the packs that are being read; and a file's entry and cell.
 */
#define FIXED_MEMORY (24 * MIB)
#define FILE_MEMORY 800

struct trend_settings {
    struct job_settings job;
    unsigned format, limit;
    struct axes axes;
    regex_vector focus;
    struct given_percent confidence, percent_limit;
    size_t memory_limit;
};

#define FIELD(member) offsetof(struct trend_settings, member)

/* clang-format off */
static const struct cli_option format_option[] = {
    FORMAT_OPTION(RESULT_TREND, FIELD(format)),
    { 0 },
};

static const struct cli_option trend_options[] = {
    { .name = "over", .kind = OPTION_TEXT, .field = FIELD(axes.over), .value_name = "KEY,...",
      .help = "the key of the layout that is the time, as date" },
    { .name = "by", .kind = OPTION_TEXT, .field = FIELD(axes.by), .value_name = "KEY,...",
      .help = "name the values of this key that have a change" },
    { .name = "focus", .kind = OPTION_REGEX, .field = FIELD(focus), .value_name = "REGEX",
      .help = "print or draw the series of this function" },
    { .name = "confidence", .kind = OPTION_CUSTOM, .field = FIELD(confidence), .value_name = "PERCENT",
      .parse = judging_parse_confidence, .help = "for all functions together (default: 99)" },
    { .name = "percent-limit", .kind = OPTION_CUSTOM, .field = FIELD(percent_limit), .value_name = "P",
      .parse = judging_parse_share, .help = "leave out changes under P percent (default: 0.05)" },
    { .name = "limit", .kind = OPTION_COUNT, .field = FIELD(limit), .value_name = "N", .most = INT32_MAX,
      .help = "show at most N changes" },
    { .name = "memory-limit", .kind = OPTION_SIZE, .field = FIELD(memory_limit), .value_name = "SIZE",
      .most = MIB * MIB, .help = "read the folder in turns to stay within SIZE (default: 1G)" },
    { 0 },
};
/* clang-format on */

static struct error *prepare(struct trend_settings *settings, const struct writer **writer)
{
    struct job_settings *job = &settings->job;
    struct error *error = output_choose_writer(RESULT_TREND, settings->format, job->output, NULL, writer);

    if (error)
        return error;
    if (job->inputs.len != 1)
        return error_create(ERROR_USAGE,
                            "name the folder of one batch: foldstack trend out/ --over date --by host");
    if (!state_exists(job->inputs.items[0]))
        return error_create(
            ERROR_FAILED,
            "'%s' is not the folder of a batch; make one with foldstack batch ARCHIVE --layout "
            "'{date}/{host}/*' -o FOLDER",
            job->inputs.items[0]);
    if (job->keeps_all_events)
        return error_create(ERROR_USAGE, "a trend is of one event; pick it with --event-filter");
    if (*writer == &trend_svg_writer && !settings->focus.len)
        return error_create(ERROR_USAGE, "the picture is of one function; name it with --focus");
    job_settings_set_needs(job, (struct needs){ .only_leaves = true });
    return NULL;
}

/* What a run holds, in the order in which it is made. */
struct trend_job {
    const struct trend_settings *settings;
    struct job job;
    struct output_file output;
    struct folder folder;
    bool has_folder;
    struct selection selection;
    struct shape shape;
    struct history history;
    struct trend trend;
    struct trend_result result;
};

static void trend_job_deinit(struct trend_job *own)
{
    vector_deinit(&own->result.changes);
    vector_deinit(&own->result.focused);
    trend_deinit(&own->trend);
    history_deinit(&own->history);
    selection_deinit(&own->selection);
    if (own->has_folder)
        folder_close(&own->folder);
    output_file_deinit(&own->output);
    job_deinit(&own->job);
}

/* With a limit that the rest takes up, an eighth of it still keeps the turns few. */
static size_t memory_for_weights(const struct trend_job *own)
{
    size_t limit = own->settings->memory_limit ? own->settings->memory_limit : DEFAULT_MEMORY_LIMIT;
    size_t rest = FIXED_MEMORY + FILE_MEMORY * own->folder.state.known.entries.len;

    /* The allocator wastes a part of what grows in small steps. */
    return MAX_OF((limit - MIN_OF(rest, limit)) / 3 * 2, limit / 8);
}

static struct error *read_history(struct trend_job *own)
{
    const struct trend_settings *settings = own->settings;
    const struct job_settings *job = &settings->job;
    struct error *error = folder_input_open(&own->folder, job->inputs.items[0], job);

    own->has_folder = true;
    if (!error)
        error = axes_check(settings->axes, &own->folder);
    if (!error)
        error = folder_input_select(&own->selection, &own->folder, &job->where, job);
    if (error)
        return error;
    own->history =
        (struct history){ &own->selection, folder_input_visit(&own->shape, &own->folder, own->job.names, job),
                          settings->axes, memory_for_weights(own), &settings->focus };
    return history_read(&own->history);
}

static struct error *search(struct trend_job *own)
{
    const struct trend_settings *settings = own->settings;

    trend_init(&own->trend, &own->history.grid, own->job.names,
               &(struct trend_options){ given_or(settings->confidence, DEFAULT_CONFIDENCE),
                                        given_or(settings->percent_limit, DEFAULT_PERCENT_LIMIT) });
    own->result = (struct trend_result){ &own->trend, settings->axes.over, settings->axes.by,
                                         .file_count = own->history.file_count,
                                         .is_judged = grid_can_show_change(&own->history.grid) };
    return own->result.is_judged ? trend_search(&own->trend, &own->history) : NULL;
}

static int compare_names(const void *left, const void *right, void *names)
{
    return slice_compare(name_table_get(names, *(const uint32_t *)left),
                         name_table_get(names, *(const uint32_t *)right));
}

static void choose_rows(struct trend_job *own)
{
    struct trend_result *result = &own->result;
    size_t limit = own->settings->limit ? own->settings->limit : SIZE_MAX;

    result->series = own->settings->focus.len ? own->history.focused : NULL;
    vector_for_each (function, &own->history.functions) {
        if (function->is_focused)
            vector_push(&result->focused, function->name);
    }
    if (result->focused.len)
        qsort_r(result->focused.items, result->focused.len, sizeof(*result->focused.items), compare_names,
                own->job.names);
    vector_for_each (change, &own->trend.changes) {
        if (result->series && !history_find(&own->history, change->name)->is_focused)
            continue;
        if (result->changes.len < limit)
            vector_push(&result->changes, change);
        else
            result->left_off++;
    }
}

static void tell_about_order(const struct grid *grid, const char *key)
{
    CLEANUP(buffer_deinit) struct buffer list = { 0 };

    if (!axes_doubt_order(grid))
        return;
    for (size_t i = 0; i < MIN_OF(grid->times.len, ITEMS_NAMED); i++)
        buffer_printf(&list, "%s'%.*s'", i ? ", " : "", SLICE_ARGS(grid->times.items[i]));
    wording_count_the_unnamed(&list, grid->times.len);
    message_note("the values of %s are taken in this order, which must be that of time: %s", key,
                 buffer_string(&list));
}

static enum severity tell_about_result(const struct trend_job *own)
{
    const struct trend_result *result = &own->result;
    void (*warn)(const char *, ...) = own->settings->job.is_strict ? message_error : message_warning;

    tell_about_order(&own->history.grid, result->over);
    if (result->series && !result->focused.len)
        message_note("no function with weight of its own matches --focus; report lists those");
    else if (result->focused.len > 1)
        message_note("%zu functions match --focus, and the series is their sum; ^ and $ pin a name",
                     result->focused.len);
    if (result->is_judged)
        return SEVERITY_NOTE;
    if (own->history.grid.times.len >= FEWEST_TIMES_ALONE)
        warn("no change can be found, as each %s has too few values of %s; leave out --by",
             result->by ? result->by : "file", result->over);
    else
        warn("no change can be found in %zu value%s of %s; compare them with diff --before-where and "
             "--after-where",
             own->history.grid.times.len, plural(own->history.grid.times.len), result->over);
    return SEVERITY_WARNING;
}

static enum exit_status run(struct trend_job *own, const struct writer *writer)
{
    const struct job_settings *job = &own->settings->job;
    struct job_stats *stats = &own->job.stats;
    struct error *error = output_file_open(&own->output, job->output);

    stats->start = stage_mark_now();
    if (!error)
        error = read_history(own);
    stats->read_end = stage_mark_now();
    if (!error)
        error = search(own);
    stats->merge_end = stage_mark_now();
    if (error)
        return message_status(error, STATUS_NO_RESULT);

    enum severity of_folder = folder_input_tell_of_shares((const struct selection *[]){ &own->selection }, 1,
                                                          job, &own->result.unit);
    if (!own->history.file_count)
        return message_status(
            error_create(ERROR_FAILED, "no file in '%s' has samples that count", job->inputs.items[0]),
            STATUS_NO_RESULT);
    choose_rows(own);

    enum severity of_result = tell_about_result(own);
    if (MAX_OF(of_folder, of_result) >= SEVERITY_WARNING && job->is_strict)
        return message_status(error_create(ERROR_FAILED, "no result is written, because of --strict"),
                              STATUS_NO_RESULT);
    stats->total = (struct tally){ own->history.total.weight, own->history.total.samples };
    vector_for_each (event, &own->selection.events)
        event_table_find(&own->job.profile.events, NAME_NONE, (struct position){ 0 })->seen += event->samples;
    own->output.way_to_rest = own->settings->limit ? NULL : "pipe into less to see them";
    return job_finish(&own->job, writer->write(&own->output, &own->result, &(struct write_options){ 0 }),
                      &own->output, of_folder == SEVERITY_LOSS ? STATUS_INPUT_LOST : STATUS_OK);
}

static enum exit_status execute(void *context)
{
    struct trend_settings *settings = context;
    const struct writer *writer = NULL;
    struct error *error = prepare(settings, &writer);

    if (error)
        return message_status(error, STATUS_USAGE);

    CLEANUP(trend_job_deinit) struct trend_job own = { settings };
    job_init(&own.job, &settings->job);
    return run(&own, writer);
}

static void release(void *settings)
{
    regex_vector_deinit(&((struct trend_settings *)settings)->focus);
}

const struct command trend_command = {
    .name = "trend",
    .operands = "FOLDER --over KEY",
    .summary = "Find what changed in a batch's folder, since when and where.",
    .examples = "  foldstack batch archive/ --layout '{date}/{host}/*' --keep -o out/\n"
                "  foldstack trend out/ --over date --by host\n"
                "  foldstack trend out/ --over date --by host --focus '^parse$' -o parse.svg\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { NULL, format_option },
            { "Trend", trend_options },
            FOLDER_OPTION_GROUP,
            SAMPLE_OPTION_GROUPS,
            { 0 },
        },
    .takes_folders = true,
    .settings_size = sizeof(struct trend_settings),
    .execute = execute,
    .release = release,
};
