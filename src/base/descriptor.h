/* Reads and writes that go on until they are done. A failure leaves its cause in errno. */
#pragma once

#include <sys/types.h>

#include "base/slice.h"

/* Gives `len` bytes, fewer at the file's end, or -1. */
ssize_t descriptor_read_at(int fd, uint64_t offset, char *out, size_t len);

bool descriptor_write(int fd, struct slice bytes);

/* For CLEANUP(). The standard streams are always open, so 0 stands for none, as -1 does. */
void descriptor_close(const int *fd);
