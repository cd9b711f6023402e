/* Reads a file that is small enough to hold in memory. */
#pragma once

#include "base/buffer.h"

/* Sets `bytes` to all that a regular file holds. A failure leaves its cause in errno. */
bool whole_file_read(const char *path, struct buffer *bytes);
