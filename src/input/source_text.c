/* Converts UTF-16 to UTF-8, and CR line ends to LF. */
#include <endian.h>
#include <unistr.h>

#include "base/memory.h"
#include "input/source.h"

struct utf16_source {
    struct source source;
    bool is_big_endian;
    struct slice ready; /* the part of `output` that is not yet handed on */
    char output[64 * KIB];
};

/* One character takes at most 4 bytes in either form. */
static void convert_more(struct utf16_source *self)
{
    struct slice input = source_peek(self->source.below, 4);
    size_t used = 0, len = 0;
    int taken = 1;

    while (taken > 0 && used + 2 <= input.len && len + 4 <= sizeof(self->output)) {
        size_t count = MIN_OF((input.len - used) / 2, 2);
        uint16_t units[2] = { 0 };
        ucs4_t character;

        memcpy(units, input.data + used, 2 * count);
        for (size_t i = 0; i < count; i++)
            units[i] = self->is_big_endian ? be16toh(units[i]) : le16toh(units[i]);
        taken = u16_mbtoucr(&character, units, count);
        if (taken > 0) {
            used += 2 * (size_t)taken;
            len += (size_t)u8_uctomb((uint8_t *)self->output + len, character, 4);
        }
    }
    source_skip(self->source.below, used);
    self->ready = (struct slice){ self->output, len };
    if (taken == -1)
        self->source.error = error_create(ERROR_FAILED, "UTF-16 text holds a surrogate that has no partner");
    else if (!used)
        source_end_with(&self->source, input.len ? "UTF-16 text ends in half a character" : NULL);
}

static size_t produce_from_utf16(struct source *source, char *out, size_t capacity)
{
    struct utf16_source *self = (struct utf16_source *)source;

    if (!self->ready.len && !source->error)
        convert_more(self);

    struct slice piece = slice_head(self->ready, capacity);
    memcpy(out, piece.data, piece.len);
    self->ready = slice_skip(self->ready, piece.len);
    return piece.len;
}

struct source *source_from_utf16(struct source *below)
{
    struct utf16_source *self = memory_new(struct utf16_source);

    self->source = (struct source){ .produce = produce_from_utf16, .below = below };
    self->ready.data = self->output;
    self->is_big_endian = slice_starts_with(source_peek(below, 2), "\xfe\xff");
    source_skip(below, 2);
    return &self->source;
}

static size_t produce_from_cr_lines(struct source *source, char *out, size_t capacity)
{
    size_t len = source_read(source->below, out, capacity);

    for (size_t i = 0; i < len; i++) {
        if (out[i] == '\r')
            out[i] = '\n';
    }
    if (!len)
        source_end_with(source, NULL);
    return len;
}

struct source *source_from_cr_lines(struct source *below)
{
    struct source *source = memory_new(struct source);

    *source = (struct source){ .produce = produce_from_cr_lines, .below = below };
    return source;
}
