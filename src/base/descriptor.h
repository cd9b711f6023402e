/* Reads and writes that retry until all bytes are transferred. A failure leaves its cause in errno. */
#pragma once

#include <sys/types.h>

#include "base/slice.h"

/* Returns `len`, less if the file ends first, or -1 on failure. */
ssize_t descriptor_read_at(int fd, uint64_t offset, char *out, size_t len);

bool descriptor_write(int fd, struct slice bytes);

/* For CLEANUP(). Ignores -1, and 0 too, so that a zeroed struct holds no descriptor. */
void descriptor_close(const int *fd);
