/* What the first bytes of a stream say about its packing. */
#pragma once

#include "base/slice.h"

/* So many bytes settle it. */
#define MAGIC_LEN 512

enum magic_kind {
    MAGIC_NONE,
    MAGIC_ZSTD,
    MAGIC_GZIP,
    MAGIC_UTF8,
    MAGIC_UTF16,
    MAGIC_FOREIGN, /* recognised, but left to another program */
};

struct magic {
    enum magic_kind kind;
    const char *name;
    const char *command; /* of MAGIC_FOREIGN: given the file, it writes the content to standard output */
    size_t offset, len;
    const char *bytes;
};

/* Never NULL. */
const struct magic *magic_find(struct slice head);
