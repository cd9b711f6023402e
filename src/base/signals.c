#include "base/signals.h"

#include <errno.h>
#include <signal.h>

#include "base/leftovers.h"
#include "base/memory.h"

/* NOLINTBEGIN(bugprone-signal-handler): all that this calls comes down to errno and bare system calls */
static void end_by_signal(int number)
{
    /* libdw and fts_open() use some blocks without checking that they got them, or assert that they did. */
    if (number == SIGSEGV || number == SIGABRT)
        memory_check_errno();
    leftovers_remove();
    signal(number, SIG_DFL);
    raise(number);
}
/* NOLINTEND(bugprone-signal-handler) */

void signals_catch(void)
{
    static const char harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN, SIGTTOU, SIGURG, SIGWINCH };
    /* If jemalloc got no memory when it was loaded, it crashes on first use, and errno tells why. */
    int cause = errno;

    for (int number = 1; number < NSIG; number++) {
        struct sigaction before;

        /* What nohup ignores stays ignored, and a sanitizer keeps its handlers. */
        if (!memchr(harmless, number, sizeof(harmless)) && !sigaction(number, NULL, &before) &&
            before.sa_handler == SIG_DFL)
            signal(number, end_by_signal);
    }
    /* A file size limit is then a failed write, with a message. */
    signal(SIGXFSZ, SIG_IGN);
    atexit(leftovers_remove);
    errno = cause;
}
