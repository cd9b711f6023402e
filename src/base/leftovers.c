#include "base/leftovers.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/macros.h"

/* Global, because a signal handler cannot be passed any data. */
static _Atomic(const char *) paths[16];

static _Atomic(const char *) folder;

static atomic_int terminal = -1;
static struct termios terminal_mode;

/* Other threads may still create files in the folder while this empties it. */
static void remove_folder(const char *path)
{
    _Alignas(struct dirent64) char entries[4 * KIB];

    for (bool has_removed = true; has_removed && rmdir(path) != 0;) {
        int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        ssize_t len = getdents64(fd, entries, sizeof(entries));

        has_removed = false;
        for (ssize_t at = 0; at < len; at += ((struct dirent64 *)&entries[at])->d_reclen)
            has_removed |= !unlinkat(fd, ((struct dirent64 *)&entries[at])->d_name, 0) || errno == ENOENT;
        close(fd);
    }
}

void leftovers_set_folder(const char *path)
{
    folder = path;
}

void leftovers_set_terminal(int fd, const struct termios *mode)
{
    if (terminal >= 0)
        return;
    terminal_mode = *mode;
    terminal = fd;
}

void leftovers_restore_terminal(void)
{
    int fd = atomic_exchange(&terminal, -1);
    pid_t foreground = fd < 0 ? 0 : tcgetpgrp(fd);

    /* In the background, the terminal and its mode are another program's. */
    if (fd >= 0 && (foreground <= 0 || foreground == getpgrp()))
        tcsetattr(fd, TCSANOW, &terminal_mode);
}

void leftovers_remove(void)
{
    const char *listed = folder;

    leftovers_restore_terminal();
    if (listed)
        remove_folder(listed);
    for (size_t i = 0; i < ARRAY_LEN(paths); i++) {
        const char *path = paths[i];

        if (path)
            unlink(path);
    }
}

int leftovers_create(char *template)
{
    /* List the path before creating the file, or a signal in between would leave it behind. */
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
