#include "symbols/shortage.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <sys/stat.h>

#include "base/memory.h"

static _Thread_local struct error *first;

void shortage_watch(void)
{
    /* Where libdw opens a file by itself, only libelf remembers that a section could not be unpacked. Its
     * codes are private, and the program sets no locale. */
    int code = elf_errno();

    if (code && !strcmp(elf_errmsg(code), "out of memory"))
        memory_exhausted();
    memory_check_errno();
    errno = 0;
}

void shortage_check(const char *path)
{
    if (!first && (errno == EMFILE || errno == ENFILE || errno == EIO))
        first = error_create(ERROR_SYSTEM, "cannot look for symbols in '%s': %m", path);
    shortage_watch();
}

int shortage_open_regular(const char *path)
{
    struct stat status;

    shortage_watch();
    return !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

struct error *shortage_take(void)
{
    struct error *error = first;

    first = NULL;
    return error;
}
