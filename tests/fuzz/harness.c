#include "fuzz/harness.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "cli/command.h"
#include "support/random.h"

/* Paths in the input must not lead to this machine's files, or a finding would not repeat elsewhere. */
#define SEALED "--symfs=corpora/perf-data/root --buildid-dir=corpora/perf-data/root --kallsyms=/dev/null"

static void read_back(int fd, struct buffer *out)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);

    if (descriptor_read_at(fd, 0, buffer_reserve(out, size), size) != (ssize_t)size)
        abort();
    out->len = size;
}

struct outcome run_command(const char *line)
{
    CLEANUP(buffer_deinit) struct buffer words = { 0 };
    struct outcome outcome = { 0 };
    VECTOR(char *) arguments = { 0 };
    FILE *real_stderr = stderr;
    int real_stdout = dup(STDOUT_FILENO), output = memfd_create("output", 0);

    buffer_printf(&words, "foldstack %s -j1", line);
    buffer_string(&words);
    for (char *rest = words.data, *word; (word = strsep(&rest, " "));)
        vector_push(&arguments, word);
    vector_push(&arguments, NULL);

    /* The descriptor of standard error stays, for the sanitizers. */
    stderr = open_memstream(&outcome.messages.data, &outcome.messages.len);
    dup2(output, STDOUT_FILENO);
    outcome.status = command_main((int)arguments.len - 1, arguments.items);
    dup2(real_stdout, STDOUT_FILENO);
    fclose(stderr);
    stderr = real_stderr;

    outcome.messages.capacity = outcome.messages.len;
    read_back(output, &outcome.output);
    close(output);
    close(real_stdout);
    vector_deinit(&arguments);
    return outcome;
}

void outcome_deinit(struct outcome *outcome)
{
    buffer_deinit(&outcome->output);
    buffer_deinit(&outcome->messages);
}

/* Where an input has two reasons to be refused, either may be found first. */
static bool are_alike(const struct outcome *a, const struct outcome *b)
{
    return a->status == b->status && slice_equal(buffer_slice(&a->output), buffer_slice(&b->output)) &&
           (a->status == STATUS_NO_RESULT ||
            slice_equal(buffer_slice(&a->messages), buffer_slice(&b->messages)));
}

static void show(const char *title, const struct outcome *outcome)
{
    fprintf(stderr, "%s, status %d:\n%.*s%.*s\n", title, outcome->status,
            SLICE_ARGS(buffer_slice(&outcome->messages)), SLICE_ARGS(buffer_slice(&outcome->output)));
}

void fuzz_reader(struct slice input, const char *format, const char *const *lines)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(descriptor_close) int fd = memfd_create("input", 0);
    struct random random = { hash_slice(input) };
    size_t count = 1;

    while (lines[count])
        count++;
    if (!descriptor_write(fd, input))
        abort();
    buffer_printf(&line, "%s " SEALED " /proc/self/fd/%d", lines[random_below(&random, count)], fd);
    if (random_below(&random, 4))
        buffer_printf(&line, " --input-format=%s", format);

    CLEANUP(outcome_deinit) struct outcome whole = run_command(buffer_string(&line));
    buffer_printf(&line, " --chunk-size=%zu", 1 + (size_t)random_below(&random, 100));
    CLEANUP(outcome_deinit) struct outcome chunked = run_command(buffer_string(&line));

    if (whole.status == STATUS_USAGE || !are_alike(&whole, &chunked)) {
        show("whole", &whole);
        show(buffer_string(&line), &chunked);
        abort();
    }
}
