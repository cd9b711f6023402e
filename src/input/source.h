/* A stream of bytes. Sources are chained in layers, each reading from the one below: a file, perhaps a
 * decompressor, perhaps a text conversion. One thread at a time may use a chain. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct source {
    /* Gives 1 to `capacity` bytes, or 0 at the end or after setting `error`. May block. */
    size_t (*produce)(struct source *source, char *out, size_t capacity);
    void (*release)(struct source *source); /* frees the layer's own resources; may be NULL */
    struct source *below;                   /* owned */

    struct error *error; /* why the stream ended early; the bytes before it are delivered */
    bool has_ended;
    struct buffer ahead; /* bytes that source_peek() has read ahead */
    size_t ahead_used;
};

/* Destroys the layers below too. Does nothing with NULL. */
void source_destroy(struct source *source);

/* Gives `len` bytes, or fewer if the stream ends. */
size_t source_read(struct source *source, char *out, size_t len);
/* Gives 1 to `len` bytes, and waits for no more than the first. 0 if the stream has ended. */
size_t source_read_some(struct source *source, char *out, size_t len);

/* Returns all buffered bytes without consuming them: at least `len`, unless the stream ends. They are valid
 * until the next call on this source. */
struct slice source_peek(struct source *source, size_t len);
/* Drops bytes that source_peek() has shown. */
void source_skip(struct source *source, size_t len);

/* Sets `line` to the next one, with a NUL in place of its line end. False at the end, or after an error. */
bool source_read_line(struct source *source, struct buffer *line);

/* The caller owns the result, which may be NULL. */
struct error *source_take_error(struct source *source);

/* A layer calls this when the source below has ended. Its error becomes that of the source below or, if that
 * has none, one with the message `own`. With NULL for `own`, the end is no error. */
void source_end_with(struct source *source, const char *own);

/* Each of these returns a new layer, which owns `below`. */
struct source *source_decompress(struct source *below);
struct source *source_from_utf16(struct source *below);
struct source *source_from_cr_lines(struct source *below);
