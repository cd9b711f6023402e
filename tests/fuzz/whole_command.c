#include "fuzz/whole_command.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "cli/command.h"

static void read_back(int fd, struct buffer *out)
{
    size_t size = (size_t)lseek(fd, 0, SEEK_END);

    if (descriptor_read_at(fd, 0, buffer_reserve(out, size), size) != (ssize_t)size)
        abort();
    out->len = size;
}

struct command_run run_command(const char *line)
{
    CLEANUP(buffer_deinit) struct buffer words = { 0 };
    struct command_run run = { 0 };
    VECTOR(char *) arguments = { 0 };
    FILE *real_stderr = stderr;
    int real_stdout = dup(STDOUT_FILENO), output = memfd_create("output", 0);

    buffer_printf(&words, "foldstack %s -j1", line);
    buffer_string(&words);
    for (char *rest = words.data, *word; (word = strsep(&rest, " "));)
        vector_push(&arguments, word);
    vector_push(&arguments, NULL);

    /* The descriptor of standard error stays, for the sanitizers. */
    stderr = open_memstream(&run.messages.data, &run.messages.len);
    dup2(output, STDOUT_FILENO);
    run.status = command_main((int)arguments.len - 1, arguments.items);
    dup2(real_stdout, STDOUT_FILENO);
    fclose(stderr);
    stderr = real_stderr;

    run.messages.capacity = run.messages.len;
    read_back(output, &run.output);
    close(output);
    close(real_stdout);
    vector_deinit(&arguments);
    return run;
}

void command_run_deinit(struct command_run *run)
{
    buffer_deinit(&run->output);
    buffer_deinit(&run->messages);
}
