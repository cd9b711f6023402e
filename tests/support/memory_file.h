/* A regular file with given bytes, which has a path and is gone when the test program ends. */
#pragma once

#include <stdio.h>
#include <sys/mman.h>

#include "base/descriptor.h"
#include "support/testing.h"

/* The path is valid until the next call. */
static inline const char *memory_file(struct slice bytes)
{
    static char path[32];
    int fd = memfd_create("test", 0);

    assert_true(fd >= 0 && descriptor_write(fd, bytes));
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
    return path;
}
