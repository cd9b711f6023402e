#include "engine/reader.h"

#include <stdatomic.h>

#include "base/threshold.h"
#include "formats/opening.h"

/* A boundary is looked for in a window that starts this small and doubles up to the larger size. */
#define FIRST_WINDOW THRESHOLD(8 * KIB, 128)
#define LAST_WINDOW THRESHOLD(4 * MIB, 2 * KIB)
/* Workers can take their turns in another order than they probed. A chunk then reaches to a later boundary,
 * but no further than this many times the chunk size. */
#define JOINED_CHUNKS_MAX 3
/* The kernel copies at half the speed unless the file offset and the buffer's address are equal modulo
 * this. */
#define COPY_ALIGNMENT 64

void chunk_slot_deinit(struct chunk_slot *slot)
{
    buffer_deinit(&slot->text);
    buffer_deinit(&slot->context);
}

struct error *reader_open(struct reader *reader, const struct engine_job *job, size_t index)
{
    const char *path = job->paths[index];
    struct opening opening = { job->format, job->takes_only_regular_files,
                               job->options->needs.early_samples };

    *reader = (struct reader){ .chunk_size = job->chunk_size, .is_live = opening.is_live, .has_ended = true };

    struct error *error = opening_open(&opening, &reader->input, path);
    const struct format *format = reader->format = opening.format;

    reader->doubt = opening.doubt;
    reader->caveat = opening.caveat;
    if (!format)
        return error;
    if (format->chunks)
        error = format->chunks->open(&reader->input, path, job->options, &reader->context);
    if (format->text)
        reader->context = memory_zeroed(1, format->text->context_size);
    if (format->text && format->text->survey)
        error = format->text->survey(reader->context, input_head(&reader->input), job->options);
    reader->has_ended = error != NULL;
    return error;
}

void reader_close(struct reader *reader)
{
    if (reader->format && reader->format->chunks)
        reader->format->chunks->close(reader->context);
    else
        free(reader->context);
    input_close(&reader->input);
    buffer_deinit(&reader->carry);
    error_destroy(reader->error);
    error_destroy(reader->doubt);
    *reader = (struct reader){ .has_ended = true };
}

/* Extends `buffer`, which holds the text from `start` on, to `len` bytes. False if the text ends first. */
static bool fill(const struct reader *reader, struct buffer *buffer, uint64_t start, size_t len,
                 struct error **error)
{
    if (buffer->len >= len)
        return true;

    size_t count = len - buffer->len;
    char *out = buffer_reserve(buffer, count + 1);
    if (reader->input.is_seekable)
        error_keep_first(error, input_read_at(&reader->input, start + buffer->len, out, &count));
    else
        count = source_read(reader->input.text, out, count);
    buffer->len += count;
    return buffer->len == len;
}

/* Looks for a boundary beyond `skip` bytes of the text from `start` on, which it reads into `buffer`.
 * Returns its offset from `start`, or 0. */
static size_t find_cut(const struct reader *reader, struct buffer *buffer, uint64_t start, size_t skip,
                       bool *is_at_end, struct error **error)
{
    size_t last_window = MIN_OF(LAST_WINDOW, reader->chunk_size * 8);

    for (size_t window = MIN_OF(FIRST_WINDOW, reader->chunk_size);; window *= 2) {
        *is_at_end = !fill(reader, buffer, start, skip + window, error);
        if (buffer->len <= skip)
            return 0;

        struct slice lines = slice_head(slice_skip(buffer_slice(buffer), skip), window);
        slice_take_until(&lines, '\n');
        size_t cut = reader->format->text->find_boundary(reader->context, slice_whole_lines(lines));
        if (cut)
            return (size_t)(lines.data - buffer->data) + cut;
        if (*is_at_end || window >= last_window)
            return 0;
    }
}

static bool is_settled(const struct reader *reader)
{
    return !reader->format->text->is_settled || reader->format->text->is_settled(reader->context);
}

/* What follows `len` bytes of the buffer is left for the next chunk. */
static void advance(struct reader *reader, const struct buffer *buffer, size_t len)
{
    if (!is_settled(reader))
        reader->format->text->follow(reader->context, slice_head(buffer_slice(buffer), len));
    reader->position += len;
    reader->carry.len = 0;
    if (!reader->input.is_seekable)
        buffer_append(&reader->carry, slice_skip(buffer_slice(buffer), len));
}

static void take_last_chunk(struct reader *reader, struct buffer *buffer, struct chunk *chunk)
{
    error_keep_first(&reader->error, source_take_error(reader->input.text));
    reader->has_ended = true;
    reader->position += buffer->len;
    if (reader->error) {
        chunk->end = CHUNK_OPEN;
    } else if (buffer->len && slice_last(buffer_slice(buffer)) != '\n') {
        chunk->end = CHUNK_UNTERMINATED;
        buffer_append_byte(buffer, '\n');
    }
    chunk->text = slice_whole_lines(buffer_slice(buffer));
}

static void take_from_format(struct reader *reader, struct chunk_slot *slot, struct outcome *outcome)
{
    const struct chunk_reader *chunks = reader->format->chunks;

    slot->text.len = 0;
    reader->has_ended =
        !chunks->next_chunk(reader->context, reader->chunk_size, &slot->text, outcome) || outcome->refusal;
    reader->position =
        chunks->position ? chunks->position(reader->context) : reader->position + slot->text.len;
    slot->chunk = (struct chunk){ buffer_slice(&slot->text), .context = reader->context };
    slot->is_loaded = true;
}

void reader_probe(struct reader *reader, struct chunk_slot *slot)
{
    struct error *error = NULL;
    bool is_at_end;

    if (!reader->wants_probes)
        return;

    uint64_t start = atomic_fetch_add(&reader->next_probe, reader->chunk_size);
    slot->text.len = 0;

    size_t cut = find_cut(reader, &slot->text, start, 0, &is_at_end, &error);
    slot->boundary = cut ? start + cut : 0;
    /* The worker that later loads these bytes gets the same error, and reports it. */
    error_destroy(error);
}

/* Gives the slot a range of a plain file, without reading it. `end` is a boundary from reader_probe(), or 0.
 * False if there is no boundary near where the chunk should end. */
static bool take_range(struct reader *reader, struct chunk_slot *slot, uint64_t end)
{
    if (!end || end > reader->position + JOINED_CHUNKS_MAX * reader->chunk_size) {
        uint64_t start = reader->position + reader->chunk_size;
        bool is_at_end;
        size_t cut = find_cut(reader, &slot->text, start, 0, &is_at_end, &reader->error);

        slot->text.len = 0;
        reader->wants_probes = cut;
        if (!cut)
            return false;
        end = start + cut;
    }
    if (end > reader->position) {
        slot->chunk.text.len = end - reader->position;
        reader->position = end;
        reader->starved_len = 0;
    } else {
        slot->chunk.text = SLICE("");
        slot->is_loaded = true;
    }
    if (reader->next_probe < reader->position)
        reader->next_probe = reader->position + reader->chunk_size;
    return true;
}

/* Makes an open chunk of what has come. False at the end, and for a record that is longer than a chunk, which
 * would be parsed again with each piece. */
static bool take_what_has_come(struct reader *reader, struct chunk_slot *slot)
{
    if (!reader->is_live || reader->input.is_seekable || reader->carry.len >= reader->chunk_size)
        return false;

    struct slice more = slice_head(source_peek(reader->input.text, 1), reader->chunk_size);
    if (!more.len)
        return false;
    buffer_append(&slot->text, more);
    source_skip(reader->input.text, more.len);
    slot->chunk.text = slice_whole_lines(buffer_slice(&slot->text));
    slot->chunk.end = CHUNK_OPEN;
    return true;
}

static void take_lines(struct reader *reader, struct chunk_slot *slot)
{
    struct buffer *buffer = &slot->text;
    struct chunk *chunk = &slot->chunk;
    bool is_at_end = false;
    uint64_t boundary = slot->boundary;

    *chunk = (struct chunk){ .offset = reader->position, .context = reader->context };
    slot->boundary = 0;
    slot->is_loaded = false;
    buffer->len = slot->context.len = 0;
    if (!is_settled(reader)) {
        buffer_append(&slot->context, (struct slice){ reader->context, reader->format->text->context_size });
        chunk->context = slot->context.data;
    } else if (reader->input.is_seekable && take_range(reader, slot, boundary)) {
        return;
    }

    slot->is_loaded = true;
    buffer_append(buffer, buffer_slice(&reader->carry));
    if (take_what_has_come(reader, slot))
        return;

    size_t cut = find_cut(reader, buffer, reader->position, reader->chunk_size, &is_at_end, &reader->error);
    if (cut) {
        chunk->text = slice_head(buffer_slice(buffer), cut);
        advance(reader, buffer, cut);
        reader->starved_len = 0;
    } else if (is_at_end ||
               !fill(reader, buffer, reader->position, reader->starved_len * 2, &reader->error)) {
        take_last_chunk(reader, buffer, chunk);
    } else {
        chunk->text = slice_whole_lines(buffer_slice(buffer));
        chunk->end = CHUNK_OPEN;
    }
}

void reader_take_chunk(struct reader *reader, struct chunk_slot *slot, struct outcome *outcome)
{
    if (reader->format->chunks)
        take_from_format(reader, slot, outcome);
    else
        take_lines(reader, slot);
}

bool reader_resume(struct reader *reader, const struct chunk_slot *slot, size_t parsed)
{
    const struct buffer *buffer = &slot->text;
    size_t open_line_len = buffer->len - slice_whole_lines(buffer_slice(buffer)).len;

    if (!reader->has_ended) {
        reader->starved_len = buffer->len - parsed;
        advance(reader, buffer, parsed);
    }
    return open_line_len <= LINE_LIMIT + 1;
}

struct error *reader_load(const struct reader *reader, struct chunk_slot *slot)
{
    struct chunk *chunk = &slot->chunk;
    size_t len = chunk->text.len;
    char *space = buffer_reserve(&slot->text, len + COPY_ALIGNMENT);
    char *out = space + (chunk->offset - (uintptr_t)space) % COPY_ALIGNMENT;
    struct error *error = input_read_at(&reader->input, chunk->offset, out, &len);

    if (!error && (len < chunk->text.len || out[len - 1] != '\n'))
        error = error_create(ERROR_FAILED, "it changed while it was read");
    chunk->text.data = out;
    slot->is_loaded = true;
    return error;
}

void reader_end_whole(struct reader *reader)
{
    error_keep_first(&reader->error, source_take_error(reader->input.text));
    reader->position = input_bytes_taken(&reader->input);
    reader->has_ended = true;
}

uint64_t reader_progress(const struct reader *reader)
{
    return reader->input.is_seekable && !reader->format->whole ? reader->position
                                                               : input_bytes_taken(&reader->input);
}
