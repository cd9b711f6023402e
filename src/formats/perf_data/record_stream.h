/* The records of one file or pipe in the order in which they are stored, compressed or not. Every size is
 * checked. It reads nothing itself: the caller adds bytes whenever it asks for them. Zero is at offset 0. */
#pragma once

#include <zstd.h>

#include "base/buffer.h"
#include "formats/perf_data/block.h"

#define RECORDING_CUT "the recording is cut short; its whole samples count"
#define RECORDING_JOINED \
    "another recording is joined to this one, and does not count; give each as an input of its own"
#define RECORDING_CORRUPT "the recording is corrupt; the samples before the damage count"

struct block_cursor {
    struct block *block; /* NULL at first */
    size_t used;
    uint32_t next; /* in the block's index */
};

struct record_stream {
    struct block_cursor stored;
    uint64_t run_offset; /* of the last run, or of the compressed record that it came out of */

    uint64_t tracing_left; /* tracing data follows its record, and is not counted in that record's size */
    struct buffer description;

    ZSTD_DCtx *zstd; /* NULL unless a compressed record has come */
    ZSTD_inBuffer packed;
    bool may_hold_output;
    struct block_cursor unpacked;
};

enum stream_result {
    STREAM_RUN,
    STREAM_DESCRIPTION, /* `description` is a record for the metadata, with any data that follows it */
    STREAM_HARDWARE_TRACE,
    STREAM_NEEDS_BYTES,
    STREAM_JOINED, /* this and the next are final */
    STREAM_CORRUPT,
};

void record_stream_deinit(struct record_stream *stream);

/* The run's block is valid until the next call, unless the caller holds it. */
enum stream_result record_stream_next(struct record_stream *stream, const struct metadata *metadata,
                                      struct record_run *run);

/* The offset of the first byte that it has not used, and of the first that it does not have. */
uint64_t record_stream_position(const struct record_stream *stream);
uint64_t record_stream_end(const struct record_stream *stream);

/* After STREAM_NEEDS_BYTES: whether it is in the middle of a record. */
bool record_stream_is_cut(const struct record_stream *stream);
/* Likewise: how many bytes it needs at least. Never 0. */
size_t record_stream_lacks(const struct record_stream *stream);

/* After STREAM_NEEDS_BYTES, one of these adds bytes. The first returns a block with room for BLOCK_LEN more,
 * to whose length the caller adds. The second takes over a block that covers the position, or any block for a
 * new stream. That may be indexed, even from a wrong place. */
struct block *record_stream_make_room(struct record_stream *stream);
void record_stream_feed(struct record_stream *stream, struct block *block, const struct metadata *metadata);
