/* Tells from the first bytes of a stream how it is compressed, archived or encoded. */
#pragma once

#include "base/slice.h"

/* magic_find() looks at no more than this many bytes. */
#define MAGIC_LEN 512

enum magic_kind {
    MAGIC_NONE,
    MAGIC_ZSTD,
    MAGIC_GZIP,
    MAGIC_UTF8,
    MAGIC_UTF16,
    MAGIC_FOREIGN, /* foldstack cannot unpack it, and suggests `command` */
};

struct magic {
    enum magic_kind kind;
    const char *name;
    const char *command; /* of MAGIC_FOREIGN: given the file, it writes the content to standard output */
    size_t offset, len;
    const char *bytes;
};

/* Never NULL: bytes that match nothing give MAGIC_NONE. */
const struct magic *magic_find(struct slice head);
