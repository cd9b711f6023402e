#include "base/memory.h"

#include <stdio.h>
#include <unistd.h>

#include "base/leftovers.h"
#include "base/macros.h"

void memory_exhausted(void)
{
    leftovers_remove();
    fputs("foldstack: out of memory\n", stderr);
    _exit(1);
}

void *memory_checked(void *block)
{
    if (!block)
        memory_exhausted();
    return block;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_checked(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *memory_resize(void *block, size_t count, size_t size)
{
    return memory_checked(reallocarray(block, MAX_OF(count, 1), size));
}
