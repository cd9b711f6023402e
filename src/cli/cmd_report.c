#include "analysis/ranking.h"
#include "base/decimal.h"
#include "cli/command.h"
#include "cli/focus_report.h"
#include "cli/folder_input.h"
#include "cli/live_report.h"
#include "cli/output_choice.h"

/* As in perf report. */
#define DEFAULT_BUCKET (NANOSECONDS_PER_SECOND / 10)

struct report_settings {
    struct job_settings job;
    unsigned format;
    const struct writer *writer;
    string_vector key_names; /* owned */
    struct rank_options rank;
    struct focus_request focus;
    bool is_live;
};

static void add_key(struct rank_keys *keys, enum rank_key key)
{
    if (!rank_keys_have(keys, key))
        keys->items[keys->len++] = key;
}

/* Only the inputs tell whether a key is known: the folder of a batch has keys of its own. */
static struct error *parse_keys(void *field, const char *value)
{
    struct slice list = slice_from_string(value);

    do {
        struct slice item = slice_trim(slice_take_until(&list, ','));

        /* perf report takes this short form, and its users type it. */
        vector_push((string_vector *)field,
                    memory_copy_string(slice_is(item, "sym") ? SLICE("symbol") : item));
    } while (list.len);
    return NULL;
}

static struct error *add_label_key(struct report_settings *settings, const char *name)
{
    string_vector *labels = &settings->job.label_keys;

    vector_for_each (label, labels) {
        if (!strcmp(*label, name))
            return NULL;
    }
    if (labels->len == RANK_KEY_COUNT - RANK_FIRST_LABEL)
        return error_create(ERROR_USAGE, "--sort takes at most %zu keys of a layout or of labels",
                            labels->len);
    if (!strcmp(name, "percent") || !strcmp(name, "samples") || !strcmp(name, "weight") ||
        !strcmp(name, "children"))
        return error_create(ERROR_USAGE, "cannot sort by '%s', as a report has a column of that name", name);
    add_key(&settings->rank.keys, RANK_FIRST_LABEL + labels->len);
    vector_push(labels, name);
    return NULL;
}

static struct error *add_named_key(struct report_settings *settings, const char *name)
{
    unsigned key = 0;
    struct error *reason = option_parse_choice(rank_key_names, name, &key), *error = NULL;

    /* A folder keeps none of the numbers, so its layout may give those names a meaning. */
    if (reason ? job_settings_have_folder(&settings->job)
               : rank_key_is_number(key) && folder_input_has_key(&settings->job, name))
        error = add_label_key(settings, name);
    else if (reason)
        error = error_create(ERROR_USAGE, "invalid value '%s' for '--sort': %s", name, reason->message);
    else
        add_key(&settings->rank.keys, key);
    error_destroy(reason);
    return error;
}

static struct error *parse_percent(void *field, const char *value)
{
    struct slice text = slice_from_string(value);
    double number;

    slice_cut_suffix(&text, "%");
    if (!decimal_parse_real(text, &number) || number > 100)
        return error_create(ERROR_USAGE, "give a number from 0 to 100");
    *(double *)field = strtod(value, NULL);
    return NULL;
}

#define FIELD(member) offsetof(struct report_settings, member)

/* clang-format off */
static const struct cli_option report_options[] = {
    FORMAT_OPTION(RESULT_RANKING, FIELD(format)),
    { .name = "sort", .letter = 's', .kind = OPTION_CUSTOM, .field = FIELD(key_names), .value_name = "KEY,...",
      .choices = rank_key_names, .parse = parse_keys,
      .help = "pid tid comm dso symbol parent cpu srcline srcfile input time" },
    { .name = "parent", .letter = 'p', .kind = OPTION_REGEX, .field = FIELD(rank.parents), .value_name = "REGEX",
      .help = "split rows by the nearest matching caller" },
    { .name = "bucket", .kind = OPTION_CUSTOM, .field = FIELD(rank.bucket), .value_name = "TIME",
      .parse = option_parse_interval, .help = "of the key time (default: 100ms)" },
    { .name = "children", .field = FIELD(rank.has_children), .help = "rank by the weight of callees too" },
    { .name = "no-children", .kind = OPTION_UNFLAG, .field = FIELD(rank.has_children),
      .help = "rank by own weight (default)" },
    { .name = "limit", .kind = OPTION_COUNT, .field = FIELD(rank.limit), .value_name = "N",
      .most = INT32_MAX, .help = "show at most N rows" },
    { .name = "percent-limit", .kind = OPTION_CUSTOM, .field = FIELD(rank.percent_limit), .value_name = "P",
      .parse = parse_percent, .help = "show the rows with at least P percent" },
    { .name = "live", .field = FIELD(is_live), .help = "redraw each second while perf record is piped in" },
    { .name = "window", .kind = OPTION_CUSTOM, .field = FIELD(job.window), .value_name = "TIME",
      .parse = option_parse_interval, .help = "--live, with only the last TIME, as in 10s" },
    { 0 },
};
/* clang-format on */

static struct error *complete_keys(struct rank_options *rank)
{
    struct rank_keys *keys = &rank->keys;

    if (!keys->len && rank->bucket)
        *keys = (struct rank_keys){ { RANK_TIME, RANK_SYMBOL }, 2 };
    if (!keys->len)
        *keys = (struct rank_keys){ { RANK_COMM, RANK_DSO, RANK_SYMBOL }, 3 };
    if (rank->bucket)
        add_key(keys, RANK_TIME);
    else
        rank->bucket = DEFAULT_BUCKET;
    if (rank->parents.len)
        add_key(keys, RANK_PARENT);
    else if (rank_keys_have(keys, RANK_PARENT))
        return error_create(ERROR_USAGE, "the key 'parent' needs --parent REGEX");
    return NULL;
}

static struct error *check_options(const struct report_settings *settings)
{
    const struct rank_options *rank = &settings->rank;
    const char *focus = focus_request_option(&settings->focus);

    if (settings->job.keeps_all_events)
        return error_create(ERROR_USAGE, "a report ranks one event; pick it with --event-filter");
    if (settings->is_live && settings->job.read.is_off_cpu)
        return error_create(ERROR_USAGE, "--off-cpu needs the whole recording, so it cannot be --live");
    if (settings->job.window && settings->job.inputs.len > 1)
        return error_create(ERROR_USAGE, "--window follows the clock of one input; give only one");
    if (focus && (rank->keys.len || rank->parents.len || rank->bucket))
        return error_create(ERROR_USAGE,
                            "%s sums by function, so --sort, --parent and --bucket cannot be used", focus);
    if (settings->focus.source_folders.len && !settings->focus.sources.len)
        return error_create(ERROR_USAGE, "--source-dir needs --source REGEX");
    return NULL;
}

/* Makes the job collect what the result needs, and no more. */
static struct error *prepare(struct report_settings *settings)
{
    struct read_options *read = &settings->job.read;
    bool is_focused = focus_request_option(&settings->focus);
    struct error *error = NULL;

    settings->is_live |= settings->job.window > 0;
    settings->rank.labels = &settings->job.label_keys;
    for (size_t i = 0; i < settings->key_names.len && !error; i++)
        error = add_named_key(settings, settings->key_names.items[i]);
    if (!error)
        error = check_options(settings);
    if (!error)
        error = complete_keys(&settings->rank);
    if (!error)
        error = output_choose_writer(RESULT_RANKING, settings->format, settings->job.output, NULL,
                                     &settings->writer);
    if (!error && is_focused)
        error = focus_report_prepare(&settings->focus, &settings->job, &settings->writer);
    if (error)
        return error;

    struct needs needs = is_focused ? focus_needs(&settings->focus.options) : ranking_needs(&settings->rank);
    struct needs of_writer = settings->writer->needs;

    /* A writer sees only the rows, so it has no use for callers. */
    of_writer.only_leaves = true;
    needs_add(&needs, of_writer);
    if (settings->job.window)
        needs_add(&needs, (struct needs){ .timeline = true, .times_for = "--window", .only_leaves = true });
    needs.early_samples = settings->is_live;
    job_settings_set_needs(&settings->job, needs);
    read->follows_symbols = true;
    settings->rank.shows_full_paths = read->shows_full_paths;
    settings->focus.options.limit = settings->rank.limit;
    settings->focus.options.percent_limit = settings->rank.percent_limit;
    return NULL;
}

static struct error *write_report(const void *context, const struct profile *profile,
                                  struct output_file *output, bool is_final)
{
    const struct report_settings *settings = context;
    CLEANUP(ranking_deinit) struct ranking ranking = { 0 };

    /* A live input cannot be read again, so its last table is whole. */
    if (is_final)
        output->way_to_rest =
            settings->rank.limit || settings->is_live ? NULL : "see them with --limit N, or pipe into less";
    if (focus_request_option(&settings->focus))
        return focus_report_write(&settings->focus, &settings->job, profile, settings->writer, output,
                                  is_final);
    ranking_init(&ranking, profile, &settings->rank, settings->job.inputs.items);

    struct error *error = regex_vector_check(&settings->rank.parents);
    if (!error)
        error = settings->writer->write(output, &ranking, &(struct write_options){ 0 });
    if (!error && is_final && ranking.total.samples && !ranking.rows.len)
        message_note("no row reaches --percent-limit");
    return error;
}

static enum exit_status execute(void *context)
{
    struct report_settings *settings = context;
    CLEANUP(output_file_deinit) struct output_file output = { 0 };
    CLEANUP(job_deinit) struct job job;

    job_init(&job, &settings->job);

    struct error *error = prepare(settings);
    struct live_report live = { &job, &output, write_report, settings };

    if (settings->is_live && !error)
        live_report_start(&live, settings->writer);

    enum exit_status status = job_start(&job, error, &output);
    if (!status_has_result(status))
        return status;
    return job_finish(&job, write_report(settings, &job.profile, &output, true), &output, status);
}

static void release(void *context)
{
    struct report_settings *settings = context;

    vector_for_each (name, &settings->key_names)
        free((char *)*name);
    vector_deinit(&settings->key_names);
    regex_vector_deinit(&settings->rank.parents);
    focus_request_deinit(&settings->focus);
}

const struct command report_command = {
    .name = "report",
    .operands = "[INPUT]...",
    .summary = "Rank by symbol, source line, process and more.",
    .examples = "  perf script | foldstack report --limit 20\n"
                "  foldstack report -s dso,symbol,srcline capture.txt\n"
                "  foldstack report perf.data --focus malloc\n",
    .groups =
        (const struct option_group[]){
            { "General", output_option },
            { NULL, general_options },
            { "Report", report_options },
            { NULL, focus_option_table, FIELD(focus) },
            FOLDER_OPTION_GROUP,
            SAMPLE_OPTION_GROUPS,
            FORMAT_OPTION_GROUPS,
            { 0 },
        },
    .settings_size = sizeof(struct report_settings),
    .execute = execute,
    .release = release,
};
