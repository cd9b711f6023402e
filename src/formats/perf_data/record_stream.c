#include "formats/perf_data/record_stream.h"

#include <zstd_errors.h>

void record_stream_deinit(struct record_stream *stream)
{
    block_release(stream->stored.block);
    block_release(stream->unpacked.block);
    buffer_deinit(&stream->description);
    ZSTD_freeDCtx(stream->zstd);
    *stream = (struct record_stream){ 0 };
}

static struct slice cursor_rest(const struct block_cursor *cursor)
{
    return cursor->block ? block_rest(cursor->block, cursor->used) : SLICE("");
}

static uint64_t cursor_position(const struct block_cursor *cursor)
{
    return cursor->block ? cursor->block->offset + cursor->used : 0;
}

static bool cursor_is_at_corruption(const struct block_cursor *cursor)
{
    return cursor_rest(cursor).len >= RECORD_HEADER_LEN &&
           record_size(cursor_rest(cursor)) < RECORD_HEADER_LEN;
}

static bool cursor_take_run(struct block_cursor *cursor, const struct metadata *metadata,
                            struct record_run *run)
{
    struct block *block = cursor->block;

    if (!block ||
        (cursor->next == block->records.len && block_index(block, cursor->used, metadata) == cursor->used))
        return false;
    *run = (struct record_run){ block, cursor->next,
                                cursor->next + block->records.items[cursor->next].run_len, block->version };
    cursor->next = run->end;
    cursor->used += run_size(run);
    return true;
}

/* Workers may be reading the block, so it cannot move. A new one starts with what is left of the old. */
static struct block *cursor_make_room(struct block_cursor *cursor)
{
    if (cursor->block && cursor->block->capacity - cursor->block->len >= BLOCK_LEN)
        return cursor->block;

    struct slice rest = cursor_rest(cursor);
    struct block *block = block_create(cursor_position(cursor), rest.len + 2 * BLOCK_LEN);

    memcpy(block->bytes, rest.data, rest.len);
    block->len = rest.len;
    block_release(cursor->block);
    *cursor = (struct block_cursor){ block };
    return block;
}

/* All payloads are one zstd frame that never ends, and a record may straddle two. */
static bool unpack_more(struct record_stream *stream)
{
    struct block *block = cursor_make_room(&stream->unpacked);
    ZSTD_outBuffer output = { block->bytes + block->len, BLOCK_LEN, 0 };
    size_t status = ZSTD_decompressStream(stream->zstd, &output, &stream->packed);

    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
        memory_exhausted();
    block->len += output.pos;
    stream->may_hold_output = output.pos == BLOCK_LEN;
    return !ZSTD_isError(status);
}

static enum stream_result next_unpacked(struct record_stream *stream, const struct metadata *metadata,
                                        struct record_run *run)
{
    while (!cursor_take_run(&stream->unpacked, metadata, run)) {
        /* perf compresses only what the kernel wrote, so any other record means nothing here. */
        size_t skipped = record_at_head(cursor_rest(&stream->unpacked)).len;

        stream->unpacked.used += skipped;
        if (skipped)
            continue;
        if (cursor_is_at_corruption(&stream->unpacked))
            return STREAM_CORRUPT;
        if (stream->packed.pos == stream->packed.size && !stream->may_hold_output)
            return STREAM_NEEDS_BYTES;
        if (!unpack_more(stream))
            return STREAM_CORRUPT;
    }
    return STREAM_RUN;
}

static void start_unpacking(struct record_stream *stream, struct slice record)
{
    struct bytes body = { slice_skip(record, RECORD_HEADER_LEN) };
    struct slice payload =
        record_type(record) == RECORD_COMPRESSED ? body.rest : bytes_take(&body, bytes_number(&body, 8), 1);

    if (!stream->zstd)
        stream->zstd = memory_checked(ZSTD_createDCtx());
    stream->packed = (ZSTD_inBuffer){ payload.data, payload.len, 0 };
}

static enum stream_result take_tracing_data(struct record_stream *stream)
{
    struct slice part = slice_head(cursor_rest(&stream->stored), stream->tracing_left);

    if (stream->description.len < SECTION_MAX)
        buffer_append(&stream->description, part);
    stream->stored.used += part.len;
    stream->tracing_left -= part.len;
    return stream->tracing_left ? STREAM_NEEDS_BYTES : STREAM_DESCRIPTION;
}

static enum stream_result take_description(struct record_stream *stream, struct slice record)
{
    stream->description.len = 0;
    buffer_append(&stream->description, record);
    if (record_type(record) == RECORD_TRACING_DATA)
        stream->tracing_left = number_at(record, RECORD_HEADER_LEN, 4);
    return take_tracing_data(stream);
}

enum stream_result record_stream_next(struct record_stream *stream, const struct metadata *metadata,
                                      struct record_run *run)
{
    if (stream->tracing_left)
        return take_tracing_data(stream);
    for (;;) {
        enum stream_result result = next_unpacked(stream, metadata, run);

        if (result != STREAM_NEEDS_BYTES)
            return result;
        stream->run_offset = cursor_position(&stream->stored);
        if (cursor_take_run(&stream->stored, metadata, run))
            return STREAM_RUN;
        if (slice_starts_with(cursor_rest(&stream->stored), "PERFILE2"))
            return STREAM_JOINED;

        struct slice record = record_at_head(cursor_rest(&stream->stored));
        uint32_t type = record_type(record);

        if (!record.len)
            return cursor_is_at_corruption(&stream->stored) ? STREAM_CORRUPT : STREAM_NEEDS_BYTES;
        stream->stored.used += record.len;
        if (type == RECORD_AUXTRACE)
            return STREAM_HARDWARE_TRACE;
        if (type != RECORD_COMPRESSED && type != RECORD_COMPRESSED2)
            return take_description(stream, record);
        start_unpacking(stream, record);
    }
}

uint64_t record_stream_position(const struct record_stream *stream)
{
    return cursor_position(&stream->stored);
}

uint64_t record_stream_end(const struct record_stream *stream)
{
    return cursor_position(&stream->stored) + cursor_rest(&stream->stored).len;
}

bool record_stream_is_cut(const struct record_stream *stream)
{
    return cursor_rest(&stream->stored).len || cursor_rest(&stream->unpacked).len || stream->tracing_left;
}

size_t record_stream_lacks(const struct record_stream *stream)
{
    struct slice rest = cursor_rest(&stream->stored);

    return MAX_OF(record_size(rest), RECORD_HEADER_LEN) - rest.len;
}

struct block *record_stream_make_room(struct record_stream *stream)
{
    return cursor_make_room(&stream->stored);
}

void record_stream_feed(struct record_stream *stream, struct block *block, const struct metadata *metadata)
{
    size_t used = stream->stored.block ? record_stream_position(stream) - block->offset : 0;

    if (block->records.len &&
        (block->records.items[0].at != used || block->version != metadata->version || stream->tracing_left))
        block->records.len = 0;
    block_release(stream->stored.block);
    stream->stored = (struct block_cursor){ block, used };
}
