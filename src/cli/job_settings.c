#include "cli/job_settings.h"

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

/* clang-format off */
const struct cli_option general_options[] = {
    { .name = "output", .letter = 'o', .kind = OPTION_TEXT, .field = FIELD(output), .value_name = "FILE",
      .help = "write to FILE; .zst and .gz compress it" },
    { .name = "threads", .letter = 'j', .kind = OPTION_COUNT, .field = FIELD(threads), .value_name = "N",
      .most = THREAD_LIMIT, .help = "use N threads (default: one per CPU)" },
    { .name = "input-format", .kind = OPTION_CUSTOM, .field = FIELD(input_format), .value_name = "FORMAT",
      .parse = parse_input_format, .help = "perf (default: by content)" },
    { .name = "chunk-size", .kind = OPTION_SIZE, .field = FIELD(chunk_size), .value_name = "SIZE",
      .most = 256 * MIB, .help = "give a thread SIZE at a time (default: 512K)" },
    { .name = "stats", .field = FIELD(shows_stats), .help = "print sizes, times and peak memory" },
    { .name = "strict", .field = FIELD(is_strict), .help = "fail on any warning or loss of input" },
    { .name = "quiet", .letter = 'q', .field = FIELD(is_quiet), .help = "print no notes, warnings or progress" },
    { .name = "help", .letter = 'h', .field = FIELD(shows_help), .help = "print this help" },
    { .name = "version", .field = FIELD(shows_version), .help = "print the version" },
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
    { .name = "srcline", .field = FIELD(read.show_source_lines), .help = "append :FILE:LINE to frames" },
    { 0 },
};
/* clang-format on */

void job_settings_deinit(struct job_settings *settings)
{
    vector_deinit(&settings->inputs);
}

struct error *job_settings_complete(struct job_settings *settings)
{
    size_t from_standard_input = 0;

    if (!settings->inputs.len)
        vector_push(&settings->inputs, "-");
    vector_for_each (path, &settings->inputs)
        from_standard_input += !strcmp(*path, "-");
    if (from_standard_input > 1)
        return error_create(ERROR_USAGE, "standard input can be read only once");
    if (settings->read.event_filter && !*settings->read.event_filter)
        settings->read.event_filter = NULL;
    return NULL;
}
