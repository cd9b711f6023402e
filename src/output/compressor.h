/* A zstd or gzip stream in the making. */
#pragma once

#include "base/buffer.h"

enum compression {
    COMPRESSION_NONE,
    COMPRESSION_ZSTD,
    COMPRESSION_QUICK_ZSTD, /* with a small window, so that many can be read at once */
    COMPRESSION_GZIP,
};

struct compressor;

/* NULL for COMPRESSION_NONE. Destroying NULL does nothing. */
struct compressor *compressor_create(enum compression compression);
void compressor_destroy(struct compressor *compressor);

/* Returns the next bytes of the stream, which are valid until the next call. */
struct slice compressor_feed(struct compressor *compressor, struct slice text, bool is_last);
