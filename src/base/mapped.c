#include "base/mapped.h"

#include <string.h>
#include <sys/mman.h>

#include "base/threshold.h"

/* An array smaller than a huge page gains nothing from mmap(), so it uses the heap. */
#define LEAST_MAPPED THRESHOLD(2 * MIB, 4 * KIB)

/* ThreadSanitizer does not see mremap(), and would take the next owner of the addresses for a race. */
#ifdef __SANITIZE_THREAD__
#define CAN_REMAP false
#else
#define CAN_REMAP true
#endif

/* The kernel aligns a mapping for huge pages only if its size is a multiple of theirs. */
static size_t mapped_size(size_t size)
{
    return size < LEAST_MAPPED ? size : ((size - 1) / LEAST_MAPPED + 1) * LEAST_MAPPED;
}

static void *checked(void *block, size_t size)
{
    if (block == MAP_FAILED)
        memory_exhausted();
    /* Fewer page faults, where the system allows it. */
    madvise(block, size, MADV_HUGEPAGE);
    return block;
}

static void *allocate(size_t size)
{
    if (size < LEAST_MAPPED)
        return memory_zeroed(size, 1);
    return checked(mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
}

void *mapped_resize(void *block, size_t old_size, size_t size)
{
    size_t kept = MIN_OF(old_size, size);

    old_size = mapped_size(old_size);
    size = mapped_size(size);
    if (CAN_REMAP && kept >= LEAST_MAPPED)
        return checked(mremap(block, old_size, size, MREMAP_MAYMOVE), size);

    void *fresh = size ? allocate(size) : NULL;
    if (fresh && kept)
        memcpy(fresh, block, kept);
    if (old_size >= LEAST_MAPPED)
        munmap(block, old_size);
    else
        free(block);
    return fresh;
}
