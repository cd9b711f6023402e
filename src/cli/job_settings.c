#include "cli/job_settings.h"

#include <unistd.h>

#include "engine/cpu_count.h"
#include "store/state.h"

#define FIELD(member) offsetof(struct job_settings, member)

static struct error *parse_input_format(void *field, const char *value)
{
    string_vector names = { 0 };
    unsigned index = 0;

    for (const struct format *const *format = formats; *format; format++)
        vector_push(&names, (*format)->name);
    vector_push(&names, NULL);

    struct error *error = option_parse_choice(names.items, value, &index);
    vector_deinit(&names);
    *(const struct format **)field = formats[index];
    return error;
}

static struct error *set_all_marks(void *field, const char *value)
{
    struct read_options *options = field;

    options->mark_kernel = options->mark_jit = true;
    return NULL;
}

static struct error *parse_ids(void *field, const char *value)
{
    return id_set_parse(field, slice_from_string(value));
}

static struct error *parse_time(void *field, const char *value)
{
    return time_range_parse(field, slice_from_string(value));
}

static struct error *parse_rename(void *field, const char *value)
{
    const char *sign = strrchr(value, '=');
    struct regex *regex = NULL;

    if (!sign)
        return error_create(ERROR_USAGE, "give REGEX=TEXT");

    struct error *error = regex_create(slice_between(value, sign), sign + 1, &regex);
    if (!error)
        vector_push((regex_vector *)field, regex);
    return error;
}

/* clang-format off */
const struct cli_option output_option[] = {
    { .name = "output", .letter = 'o', .kind = OPTION_TEXT, .field = FIELD(output), .value_name = "FILE",
      .help = "write to FILE; .zst and .gz compress it" },
    { 0 },
};

const struct cli_option output_folder_option[] = {
    { .name = "output", .letter = 'o', .kind = OPTION_TEXT, .field = FIELD(output), .value_name = "DIR",
      .help = "keep results, ledger and state in DIR" },
    { 0 },
};

const struct cli_option general_options[] = {
    { .name = "threads", .letter = 'j', .kind = OPTION_COUNT, .field = FIELD(threads), .value_name = "N",
      .most = THREAD_LIMIT, .help = "use N threads (default: one per CPU)" },
    { .name = "input-format", .kind = OPTION_CUSTOM, .field = FIELD(input_format), .value_name = "FORMAT",
      .parse = parse_input_format, .help = "what the inputs are (default: by their content)" },
    { .name = "input-file", .letter = 'i', .kind = OPTION_TEXTS, .field = FIELD(inputs), .value_name = "FILE",
      .help = "another way to name an input, as in perf" },
    { .name = "chunk-size", .kind = OPTION_SIZE, .field = FIELD(chunk_size), .value_name = "SIZE",
      .most = 256 * MIB, .help = "give a thread SIZE at a time (default: 512K)" },
    { .name = "stats", .field = FIELD(shows_stats), .help = "print sizes, times and peak memory" },
    { .name = "strict", .field = FIELD(is_strict), .help = "fail on any warning or loss of input" },
    { .name = "quiet", .letter = 'q', .field = FIELD(is_quiet), .help = "print no notes, warnings or progress" },
    { .name = "help", .letter = 'h', .field = FIELD(shows_help), .help = "print this help" },
    { .name = "version", .field = FIELD(shows_version), .help = "print the version" },
    { 0 },
};

const struct cli_option where_option[] = {
    { .name = "where", .kind = OPTION_CUSTOM, .field = FIELD(where), .value_name = "CONDITION",
      .parse = conditions_parse, .help = "count what meets it: 'date>=2026-12-20', 'host~^web'" },
    { 0 },
};

const struct cli_option event_options[] = {
    { .name = "event-filter", .kind = OPTION_TEXT, .field = FIELD(read.event_filter), .value_name = "EVENT",
      .help = "count EVENT (default: that of the first sample)" },
    { .name = "all-events", .field = FIELD(keeps_all_events),
      .help = "count all events, each under its name" },
    { .name = "weight", .kind = OPTION_CHOICE, .field = FIELD(read.weight), .value_name = "KIND",
      .choices = (const char *const[]){ "period", "samples", "time", NULL },
      .help = "period (default), samples or time" },
    { .name = "off-cpu", .field = FIELD(read.is_off_cpu), .help = "weigh stacks by how long threads waited in them" },
    { 0 },
};

const struct cli_option frame_options[] = {
    { .name = "pid", .field = FIELD(read.show_pid), .help = "append -PID to the root frame" },
    { .name = "tid", .field = FIELD(read.show_tid), .help = "append -PID/TID to the root frame" },
    { .name = "no-comm", .field = FIELD(read.no_comm), .help = "leave out the root frame" },
    { .name = "kernel", .field = FIELD(read.mark_kernel), .help = "append _[k] to kernel frames" },
    { .name = "jit", .field = FIELD(read.mark_jit), .help = "append _[j] to JIT frames" },
    { .name = "all", .kind = OPTION_CUSTOM, .field = FIELD(read), .parse = set_all_marks,
      .help = "both --kernel and --jit" },
    { .name = "addrs", .field = FIELD(read.show_addresses), .help = "show the address of an unknown symbol" },
    { .name = "raw-names", .field = FIELD(read.raw_names), .help = "keep argument lists and quotes" },
    { .name = "demangle", .field = FIELD(rewrite.demangles), .help = "demangle C++ and Rust names" },
    { .name = "strip-ids", .field = FIELD(rewrite.strips_ids), .help = "drop hashes, clone suffixes, thread numbers" },
    { .name = "rename", .kind = OPTION_CUSTOM, .field = FIELD(rewrite.renames), .value_name = "REGEX=TEXT",
      .parse = parse_rename, .help = "replace matches in frames; $1 is a group" },
    { .name = "hide", .kind = OPTION_REGEX, .field = FIELD(rewrite.hides), .value_name = "REGEX",
      .help = "remove matching frames" },
    { .name = "fold-recursion", .field = FIELD(rewrite.folds_recursion),
      .help = "show a frame that calls itself once" },
    { .name = "skip-after", .kind = OPTION_TEXTS, .field = FIELD(rewrite.skip_after), .value_name = "FRAME",
      .help = "drop the callers of FRAME" },
    { 0 },
};

const struct cli_option source_options[] = {
    { .name = "srcline", .field = FIELD(read.show_source_lines), .help = "append :FILE:LINE to frames" },
    { .name = "inline", .field = FIELD(read.adds_inlined), .help = "add inlined calls, marked _[i]" },
    { .name = "context", .field = FIELD(read.shows_context), .help = "--inline, with :FILE:LINE on those calls" },
    { .name = "full-source-path", .field = FIELD(read.shows_full_paths), .help = "show whole paths of source files" },
    { .name = "symfs", .kind = OPTION_TEXT, .field = FIELD(debug_paths.symfs), .value_name = "DIR",
      .help = "look for binaries below DIR" },
    { .name = "debug-dir", .kind = OPTION_TEXTS, .field = FIELD(debug_paths.debug_dirs), .value_name = "DIR",
      .help = "look for debug files in DIR" },
    { .name = "buildid-dir", .kind = OPTION_TEXT, .field = FIELD(debug_paths.buildid_dir), .value_name = "DIR",
      .help = "perf's cache (default: ~/.debug)" },
    { .name = "vmlinux", .kind = OPTION_TEXT, .field = FIELD(debug_paths.vmlinux), .value_name = "FILE",
      .help = "the kernel, with debug information" },
    { .name = "kallsyms", .kind = OPTION_TEXT, .field = FIELD(debug_paths.kallsyms), .value_name = "FILE",
      .help = "a copy of the recording machine's /proc/kallsyms" },
    { 0 },
};

const struct cli_option filter_options[] = {
    { .name = "only-pid", .kind = OPTION_CUSTOM, .field = FIELD(read.filter.pids), .value_name = "LIST",
      .parse = parse_ids, .help = "count these processes, as in 1,4-7" },
    { .name = "only-tid", .kind = OPTION_CUSTOM, .field = FIELD(read.filter.tids), .value_name = "LIST",
      .parse = parse_ids, .help = "count these threads" },
    { .name = "only-cpu", .kind = OPTION_CUSTOM, .field = FIELD(read.filter.cpus), .value_name = "LIST",
      .parse = parse_ids, .help = "count these CPUs" },
    { .name = "only-comm", .kind = OPTION_REGEX, .field = FIELD(read.filter.comms), .value_name = "REGEX",
      .help = "count threads with a matching name" },
    { .name = "include", .kind = OPTION_REGEX, .field = FIELD(rewrite.includes), .value_name = "REGEX",
      .help = "count stacks with a matching frame" },
    { .name = "exclude", .kind = OPTION_REGEX, .field = FIELD(rewrite.excludes), .value_name = "REGEX",
      .help = "leave out stacks with a matching frame" },
    { .name = "time", .kind = OPTION_CUSTOM, .field = FIELD(read.filter.time), .value_name = "FROM,TO",
      .parse = parse_time, .help = "in seconds; +1.5 counts from the first sample" },
    { .name = "idle", .kind = OPTION_REGEX, .field = FIELD(read.idle), .value_name = "REGEX",
      .help = "a matching frame means waiting, for Java and runs" },
    { 0 },
};
/* clang-format on */

void job_settings_deinit(struct job_settings *settings)
{
    vector_deinit(&settings->inputs);
    vector_deinit(&settings->debug_paths.debug_dirs);
    conditions_deinit(&settings->where);
    vector_deinit(&settings->label_keys);
    buffer_deinit(&settings->shaping_options);
    read_options_deinit(&settings->read);
    rewrite_options_deinit(&settings->rewrite);
}

unsigned job_settings_threads(const struct job_settings *settings)
{
    return settings->threads ? settings->threads : cpu_count();
}

bool job_settings_have_folder(const struct job_settings *settings)
{
    vector_for_each (path, &settings->inputs) {
        if (state_exists(*path))
            return true;
    }
    return false;
}

bool job_settings_filter(const struct job_settings *settings)
{
    return sample_filter_is_active(&settings->read.filter) || settings->read.filter.comms.len ||
           rewrite_options_are_active(&settings->rewrite);
}

static struct error *check_readable(const char *path)
{
    return path && access(path, R_OK) ? error_create(ERROR_FAILED, "cannot read '%s': %m", path) : NULL;
}

static struct error *check_debug_paths(const struct debug_paths *paths)
{
    struct error *error = check_readable(paths->symfs);

    error_keep_first(&error, check_readable(paths->vmlinux));
    error_keep_first(&error, check_readable(paths->kallsyms));
    vector_for_each (dir, &paths->debug_dirs)
        error_keep_first(&error, check_readable(*dir));
    return error;
}

void job_settings_set_needs(struct job_settings *settings, struct needs needs)
{
    settings->rewrite.kept_fields = needs.frame_fields;
    if (rewrite_options_are_active(&settings->rewrite))
        needs_add(&needs, (struct needs){ rewrite_options_frame_fields(&settings->rewrite) });
    if (settings->read.is_off_cpu)
        needs_add(&needs, (struct needs){ .timeline = true, .times_for = "--off-cpu", .only_leaves = true });
    settings->read.needs = needs;
}

struct error *job_settings_complete(struct job_settings *settings)
{
    size_t from_standard_input = 0;

    vector_for_each (path, &settings->inputs)
        from_standard_input += !strcmp(*path, "-");
    if (from_standard_input > 1)
        return error_create(ERROR_USAGE, "standard input can be read only once");
    if (settings->where.len && !job_settings_have_folder(settings))
        return error_create(ERROR_USAGE, "--where selects from the folder of a batch, and no input is one");
    if (settings->read.event_filter && !*settings->read.event_filter)
        settings->read.event_filter = NULL;
    if (settings->read.is_off_cpu && settings->read.weight == WEIGHT_SAMPLES)
        return error_create(ERROR_USAGE, "--off-cpu weighs by time; to count the switches, leave it out");
    job_settings_set_needs(settings, (struct needs){ 0 });
    settings->rewrite.keeps_arguments = settings->read.raw_names;
    settings->read.debug_paths = &settings->debug_paths;
    settings->read.adds_inlined |= settings->read.shows_context;
    return check_debug_paths(&settings->debug_paths);
}
