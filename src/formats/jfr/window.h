/* Reads the records of a chunk, from memory or from its file. */
#pragma once

#include "formats/jfr/chunk.h"
#include "formats/jfr/encoding.h"

struct jfr_window {
    const struct jfr_chunk *chunk;
    struct outcome *outcome; /* gets any failure, as a loss or a refusal */
    struct slice bytes;
    uint64_t place; /* of `bytes` */
    struct buffer buffer;
};

struct jfr_record {
    uint64_t size, type;
    size_t head_len; /* of those two */
};

void jfr_window_start(struct jfr_window *window, const struct jfr_chunk *chunk, struct outcome *outcome);

/* Reports that `what`, at this place in the chunk, is corrupt. Returns false. */
bool jfr_window_lose(struct jfr_window *window, uint64_t place, const char *what);
/* Refuses the input for what lies at this place. Returns false. */
bool jfr_window_refuse(struct jfr_window *window, uint64_t place, const char *message);

/* Appends bytes that lie in the chunk. */
bool jfr_window_copy(struct jfr_window *window, uint64_t place, size_t len, struct buffer *out);

struct slice jfr_window_move(struct jfr_window *window, uint64_t place, size_t len);

/* The bytes from a place in the chunk on: at least `len`, unless the chunk ends or reading fails. They are
 * valid until the next call. */
static ALWAYS_INLINE struct slice jfr_window_at(struct jfr_window *window, uint64_t place, size_t len)
{
    uint64_t skipped = place - window->place;

    if (LIKELY(skipped <= window->bytes.len && len <= window->bytes.len - skipped))
        return slice_skip(window->bytes, skipped);
    return jfr_window_move(window, place, len);
}

/* False if no whole record starts there. */
static ALWAYS_INLINE bool jfr_window_record(struct jfr_window *window, uint64_t place,
                                            struct jfr_record *record)
{
    struct bytes bytes = { jfr_window_at(window, place, (size_t)2 * JFR_NUMBER_LEN_MAX) };
    size_t len = bytes.rest.len;

    record->size = jfr_number(&bytes);
    record->type = jfr_number(&bytes);
    record->head_len = len - bytes.rest.len;
    return !bytes.is_short && record->size >= record->head_len && record->size <= window->chunk->len - place;
}

/* What follows the type of the record at that place, and up to `slack` bytes beyond its end. It is short
 * after a failure, which is reported. */
static ALWAYS_INLINE struct bytes jfr_window_body(struct jfr_window *window, uint64_t place,
                                                  const struct jfr_record *record, size_t slack)
{
    struct slice text = SLICE("");

    if (LIKELY(record->size <= SAMPLE_LIMIT))
        text = jfr_window_at(window, place, record->size);
    else
        jfr_window_refuse(window, place, "record is larger than the limit of 64 MiB");
    if (UNLIKELY(text.len < record->size))
        return (struct bytes){ SLICE(""), .is_short = true };
    return (struct bytes){ slice_skip(slice_head(text, record->size + slack), record->head_len) };
}
