/* Allocation that never returns NULL. Running out of memory is the one failure that is not a returned
 * value: it removes unfinished output, says so and ends the program with status 1. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#include "base/slice.h"

_Noreturn void memory_exhausted(void);

/* Returns the result of a library's allocation, or ends the program if it is NULL. */
__attribute__((returns_nonnull)) void *memory_checked(void *block);
__attribute__((returns_nonnull)) void *memory_zeroed(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *block, size_t count, size_t size);

__attribute__((returns_nonnull)) char *memory_copy_string(struct slice text);

/* Ends the program if errno is ENOMEM. Some libraries report a failed allocation as missing data: call
 * this after them, before anything else can change errno. */
void memory_check_errno(void);

/* From now on, what is freed goes back to the system at once. That is slower, but otherwise the allocator may
 * hold on to as much as is in use. Any thread may call, and only the first call costs anything. */
void memory_become_thrifty(void);

#define memory_new(type) ((type *)memory_zeroed(1, sizeof(type)))

/* For CLEANUP(), on a pointer of any type. */
static inline void memory_release(void *variable)
{
    free(*(void **)variable);
}
