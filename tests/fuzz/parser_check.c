#include "fuzz/parser_check.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "formats/java_state.h"
#include "fuzz/result_text.h"
#include "support/random.h"
#include "symbols/debug_search.h"

/* A new name table costs more than a run, so runs share one until it has so many names. */
#define NAMES_KEPT 20000

static void require(bool holds)
{
    if (!holds)
        abort();
}

static bool one_in(struct random *random, size_t count)
{
    return !random_below(random, count);
}

static void add_pattern(regex_vector *patterns, struct slice pattern)
{
    struct regex *regex = NULL;

    require(!regex_create(pattern, NULL, &regex));
    vector_push(patterns, regex);
}

/* Rarely, since a filter refuses an input that lacks its field. */
static void choose_filter(struct sample_filter *filter, struct random *random)
{
    id_set *sets[] = { &filter->pids, &filter->tids, &filter->cpus };

    if (one_in(random, 16))
        require(!id_set_parse(random_pick(random, sets), SLICE("1,3-9999")));
    if (one_in(random, 32))
        require(!time_range_parse(&filter->time, SLICE("+0.001,")));
    if (one_in(random, 32))
        add_pattern(&filter->comms, SLICE("^[a-m]"));
}

static struct needs choose_needs(struct random *random)
{
    struct needs needs = { 0 };

    if (one_in(random, 3))
        needs.frame_fields = (unsigned)random_below(random, FRAME_FIELDS_ALL + 1);
    if (one_in(random, 8))
        needs.labels = 1U << random_below(random, FIELD_NONE);
    needs.timeline = one_in(random, 6);
    needs.only_leaves = one_in(random, 8);
    return needs;
}

static struct read_options choose_options(struct random *random)
{
    static const struct debug_paths sealed = { FUZZ_ROOT, FUZZ_ROOT, .kallsyms = "/dev/null" };
    static const char *const events[] = { "cycles", "cpu-clock", "sched:sched_switch" };
    struct read_options options = { .needs = choose_needs(random), .debug_paths = &sealed };
    struct java_options *java = &options.own.java;
    bool *flags[] = {
        &options.show_pid,         &options.show_tid,          &options.no_comm,
        &options.mark_kernel,      &options.mark_jit,          &options.show_addresses,
        &options.raw_names,        &options.show_source_lines, &options.adds_inlined,
        &java->no_thread_name,     &java->shorten_packages,    &java->keep_thread_numbers,
        &options.shows_full_paths, &options.follows_symbols,
    };

    for (size_t i = 0; i < ARRAY_LEN(flags); i++)
        *flags[i] = one_in(random, 6);
    options.shows_context = options.adds_inlined && one_in(random, 2);
    options.event_filter = one_in(random, 12) ? random_pick(random, events) : NULL;
    options.weight = one_in(random, 4) ? one_in(random, 2) ? WEIGHT_TIME : WEIGHT_SAMPLES : WEIGHT_PERIOD;
    java->states = one_in(random, 2) ? JAVA_ALL_STATES : 0;
    if (options.weight != WEIGHT_SAMPLES && one_in(random, 12)) {
        options.is_off_cpu = options.needs.timeline = true;
        options.needs.times_for = "--off-cpu";
    }
    if (one_in(random, 32))
        add_pattern(&options.idle, SLICE("sleep"));
    choose_filter(&options.filter, random);
    return options;
}

static const struct format *format_named(const char *name)
{
    const struct format *const *format = formats;

    while (*format && strcmp((*format)->name, name) != 0)
        format++;
    require(*format);
    return *format;
}

static struct name_table *shared_names(void)
{
    static struct name_table *names;

    if (!names || name_table_count(names) > NAMES_KEPT) {
        name_table_destroy(names);
        names = name_table_create();
    }
    return names;
}

/* The path of a file in memory that holds the input. */
static const char *store(struct slice input)
{
    static char path[32];
    static int fd;

    if (!fd) {
        fd = memfd_create("input", 0);
        snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    }
    require(!lseek(fd, 0, SEEK_SET) && descriptor_write(fd, input) && !ftruncate(fd, (off_t)input.len));
    return path;
}

/* The read end of a pipe that holds the input, or -1 if it does not fit. */
static int fill_pipe(struct slice input)
{
    int ends[2];

    require(!pipe2(ends, O_NONBLOCK));

    bool fits = write(ends[1], input.data, input.len) == (ssize_t)input.len;
    close(ends[1]);
    if (!fits)
        close(ends[0]);
    return fits ? ends[0] : -1;
}

static void take_result(void *text, struct input_result *result)
{
    result_text_append(text, result);
}

static struct buffer read_in_chunks(struct engine_job job, size_t chunk_size)
{
    struct buffer text = { 0 };

    job.chunk_size = chunk_size;
    job.context = &text;
    require(!engine_run(&job));
    return text;
}

static void show(size_t chunk_size, const struct buffer *text)
{
    fprintf(stderr, "\nIn chunks of %zu bytes: ", chunk_size);
    fwrite(text->data, 1, text->len, stderr);
    fputc('\n', stderr);
}

int parser_check(const char *format, const uint8_t *data, size_t size)
{
    struct slice input = { (const char *)data, size };
    struct random random = { hash_slice(input) };
    CLEANUP(read_options_deinit) struct read_options options = choose_options(&random);
    const char *path = store(input);
    struct engine_job job = {
        .paths = &path,
        .path_count = 1,
        .options = &options,
        .format = one_in(&random, 4) ? NULL : format_named(format),
        .names = shared_names(),
        .threads = 1,
        .memory_limit = 64 * KIB,
        .finished = take_result,
    };
    /* Compressed input and recordings grow as they are read. */
    size_t large = size * 4 + KIB, small = 1 + random_below(&random, 100);

    options.needs.both_sides = !strcmp(format, "diff");

    CLEANUP(buffer_deinit) struct buffer whole = read_in_chunks(job, large);
    CLEANUP(descriptor_close) int piped = one_in(&random, 4) ? fill_pipe(input) : -1;
    char pipe_path[32];

    snprintf(pipe_path, sizeof(pipe_path), "/proc/self/fd/%d", piped);
    path = piped >= 0 ? pipe_path : path;

    CLEANUP(buffer_deinit) struct buffer chunked = read_in_chunks(job, small);
    if (!slice_equal(buffer_slice(&whole), buffer_slice(&chunked))) {
        show(large, &whole);
        show(small, &chunked);
        abort();
    }
    return 0;
}
