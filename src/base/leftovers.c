#include "base/leftovers.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/macros.h"

/* Global, because a signal handler has no other way to them. */
static _Atomic(const char *) paths[16];

void leftovers_remove(void)
{
    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        const char *path = paths[i];

        if (path)
            unlink(path);
    }
}

static void end_by_signal(int number)
{
    leftovers_remove();
    signal(number, SIG_DFL);
    raise(number);
}

void leftovers_catch_signals(void)
{
    static const int fatal[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU };

    for (size_t i = 0; i < ARRAY_LEN(fatal); i++) {
        /* What nohup ignores stays ignored. */
        if (signal(fatal[i], end_by_signal) == SIG_IGN)
            signal(fatal[i], SIG_IGN);
    }
    /* A file size limit is then a failed write, with a message. */
    signal(SIGXFSZ, SIG_IGN);
}

int leftovers_create(char *template)
{
    /* Listed before it exists, so that no signal falls between the two. */
    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        const char *vacant = NULL;

        if (!atomic_compare_exchange_strong(&paths[i], &vacant, template))
            continue;
        int fd = mkostemp(template, O_CLOEXEC);
        if (fd < 0)
            paths[i] = NULL;
        return fd;
    }
    errno = EMFILE;
    return -1;
}

void leftovers_forget(const char *path)
{
    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        if (paths[i] == path)
            paths[i] = NULL;
    }
}
