/* Text as other systems save it. */
#include <errno.h>
#include <iconv.h>

#include "base/memory.h"
#include "input/source.h"

struct utf16_source {
    struct source source;
    iconv_t converter;
    struct slice ready; /* the part of `output` that is not yet handed on */
    char output[64 * KIB];
};

static void convert_more(struct utf16_source *self)
{
    struct slice input = source_peek(self->source.below, 4);
    char *in = (char *)input.data, *out = self->output;
    size_t in_left = input.len, out_left = sizeof(self->output);
    bool is_invalid = iconv(self->converter, &in, &in_left, &out, &out_left) == (size_t)-1 && errno == EILSEQ;

    source_skip(self->source.below, input.len - in_left);
    self->ready = slice_between(self->output, out);
    if (is_invalid)
        self->source.error = error_create(ERROR_FAILED, "text is marked as UTF-16 but is not");
    else if (in_left == input.len)
        source_end_with(&self->source, in_left ? "UTF-16 text ends in half a character" : NULL);
}

static size_t produce_from_utf16(struct source *source, char *out, size_t capacity)
{
    struct utf16_source *self = (struct utf16_source *)source;

    while (!self->ready.len && !source->error) {
        bool is_last_try = !source_peek(source->below, 1).len;

        convert_more(self);
        if (is_last_try)
            break;
    }

    struct slice piece = slice_head(self->ready, capacity);
    memcpy(out, piece.data, piece.len);
    self->ready = slice_skip(self->ready, piece.len);
    return piece.len;
}

static void release_converter(struct source *source)
{
    iconv_close(((struct utf16_source *)source)->converter);
}

struct source *source_from_utf16(struct source *below)
{
    struct utf16_source *self = memory_new(struct utf16_source);

    self->source = (struct source){ .produce = produce_from_utf16, .below = below };
    self->ready.data = self->output;
    self->converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)self->converter == -1)
        self->source.error = error_create(ERROR_FAILED, "cannot convert from UTF-16: %m");
    else
        self->source.release = release_converter;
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
