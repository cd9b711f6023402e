#include "base/mapped.h"

#include <sys/mman.h>

#include "base/memory.h"

void *mapped_resize(void *block, size_t old_size, size_t size)
{
    if (!size) {
        if (old_size)
            munmap(block, old_size);
        return NULL;
    }
    block = old_size ? mremap(block, old_size, size, MREMAP_MAYMOVE)
                     : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (block == MAP_FAILED)
        memory_exhausted();
    /* Fewer page faults, where the system allows it. */
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}
