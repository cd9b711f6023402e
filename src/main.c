#include <fcntl.h>
#include <unistd.h>

#include "base/leftovers.h"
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

int main(int argc, char **argv)
{
    reserve_standard_streams();
    leftovers_catch_signals();
    return (int)command_main(argc, argv);
}
