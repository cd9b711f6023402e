#include "base/memory.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/leftovers.h"
#include "base/macros.h"

void memory_exhausted(void)
{
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;

    /* Several threads may run out at once, and only the first prints the message. */
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    leftovers_remove();
    descriptor_write(STDERR_FILENO, SLICE("foldstack: out of memory\n"));
    _exit(1);
}

void *memory_checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void memory_check_errno(void)
{
    if (errno == ENOMEM)
        memory_exhausted();
}

char *memory_copy_string(struct slice text)
{
    return memory_checked(strndup(text.data, text.len));
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return memory_checked(reallocarray(block, MAX_OF(count, 1), size));
}

/* Of jemalloc, which only the release builds have. */
__attribute__((weak)) int mallctl(const char *name, void *old, size_t *old_size, void *value, size_t size);

void memory_become_thrifty(void)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    ssize_t milliseconds = 0;
    unsigned arenas = 0;
    char name[64];

    if (!mallctl || atomic_flag_test_and_set(&is_done))
        return;
    mallctl("arenas.dirty_decay_ms", NULL, NULL, &milliseconds, sizeof(milliseconds));
    mallctl("arenas.narenas", &arenas, &(size_t){ sizeof(arenas) }, NULL, 0);
    for (unsigned i = 0; i < arenas; i++) {
        snprintf(name, sizeof(name), "arena.%u.dirty_decay_ms", i);
        mallctl(name, NULL, NULL, &milliseconds, sizeof(milliseconds));
    }
}
