/* A library for LD_PRELOAD that makes one call fail, in foldstack or in a library of its.
 *
 * FAULT_KIND is read, write, open, map, allocation or thread, and FAULT_AT counts that kind's calls from 1.
 * With FAULT_LASTS, all later ones fail too. The kind `signal` sends SIGINT before a read or a write, and
 * `kill` sends SIGKILL before a write, a rename or a removal. The file FAULT_MARK appears if it has come to
 * that. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define REAL(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static const char *planned_kind = "", *mark;
static long planned_call;
static bool lasts;

__attribute__((constructor)) static void read_plan(void)
{
    const char *kind = getenv("FAULT_KIND"), *at = getenv("FAULT_AT");

    mark = getenv("FAULT_MARK");
    lasts = getenv("FAULT_LASTS");
    planned_call = at ? strtol(at, NULL, 10) : 0;
    planned_kind = kind && mark ? kind : "";
}

static bool fails(const char *kind, int cause)
{
    static atomic_long calls;
    long call = strcmp(kind, planned_kind) ? 0 : ++calls;

    if (!call || call < planned_call || (call > planned_call && !lasts))
        return false;
    mkdir(mark, 0777);
    errno = cause;
    return true;
}

static void may_be_killed(void)
{
    if (fails("kill", 0))
        kill(getpid(), SIGKILL);
}

static bool transfer_fails(const char *kind, int cause)
{
    if (fails("signal", 0))
        kill(getpid(), SIGINT);
    if (!strcmp(kind, "write"))
        may_be_killed();
    return fails(kind, cause);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved */
ssize_t read(int fd, void *out, size_t len)
{
    return transfer_fails("read", EIO) ? -1 : REAL(read)(fd, out, len);
}

ssize_t pread(int fd, void *out, size_t len, off_t offset)
{
    return transfer_fails("read", EIO) ? -1 : REAL(pread)(fd, out, len, offset);
}

/* Writes less than all, as a disk does that is nearly full, so that a fault also leaves a part behind. */
ssize_t write(int fd, const void *bytes, size_t len)
{
    if (fd == STDERR_FILENO)
        return REAL(write)(fd, bytes, len);
    return transfer_fails("write", ENOSPC) ? -1 : REAL(write)(fd, bytes, len > 200 ? len - 100 : len);
}

ssize_t sendfile(int target, int source, off_t *offset, size_t len)
{
    return transfer_fails("write", ENOSPC) ? -1 : REAL(sendfile)(target, source, offset, len);
}

int rename(const char *from, const char *to)
{
    return transfer_fails("write", ENOSPC) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    may_be_killed();
    return REAL(unlink)(path);
}

int unlinkat(int folder, const char *path, int flags)
{
    may_be_killed();
    return REAL(unlinkat)(folder, path, flags);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *), void *argument)
{
    return fails("thread", EAGAIN) ? EAGAIN : REAL(pthread_create)(thread, attributes, work, argument);
}

int open(const char *path, int flags, ...)
{
    va_list rest;

    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fails("open", ENFILE) ? -1 : REAL(open)(path, flags, mode);
}

int stat(const char *path, struct stat *status)
{
    return fails("open", EIO) ? -1 : REAL(stat)(path, status);
}

int scandir(const char *path, struct dirent ***entries, int (*keep)(const struct dirent *),
            int (*compare)(const struct dirent **, const struct dirent **))
{
    return fails("open", ENFILE) ? -1 : REAL(scandir)(path, entries, keep, compare);
}

/* AddressSanitizer needs these for itself. */
#ifdef WITH_ALLOCATIONS
/* Only of files. dlsym() may allocate, and the allocator calls this. */
void *mmap(void *place, size_t len, int protection, int flags, int fd, off_t offset)
{
    return fd >= 0 && fails("map", ENOMEM) ? MAP_FAILED : mmap64(place, len, protection, flags, fd, offset);
}

void *malloc(size_t size)
{
    return fails("allocation", ENOMEM) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size)
{
    return fails("allocation", ENOMEM) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails("allocation", ENOMEM) ? NULL : REAL(realloc)(block, size);
}
#endif
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
