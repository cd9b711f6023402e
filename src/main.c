#include <fcntl.h>
#include <jansson.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/signals.h"
#include "cli/command.h"

/* A file must not get the number of a closed standard stream, or messages would end up in a result. The
 * stand-in is open the wrong way, so using the stream still fails. */
static void reserve_standard_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
}

static void *allocate(size_t size)
{
    return memory_resize(NULL, size, 1);
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    signals_catch();
    /* Jansson would take a failed allocation for damaged text. */
    json_set_alloc_funcs(allocate, free);
    return (int)command_main(argc, argv);
}
