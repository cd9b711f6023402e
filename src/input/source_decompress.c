/* Decompresses any series of zstd frames and gzip members. If the stream is damaged, the bytes delivered
 * before the error are the same whatever sizes the caller reads in. */
#include <isa-l/igzip_lib.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "base/memory.h"
#include "base/threshold.h"
#include "input/magic.h"
#include "input/source.h"

#define ZSTD_WINDOW_BITS 31
/* Damage shows only some way after it has happened, at worst in the final checksum. */
#define CORRUPT "stream is corrupt (%s), so what came before may be wrong too"

/* The allocator zeroes a block of this size by dropping its pages, which is slow for many small files. */
struct gzip_decoder {
    struct inflate_state state;
    char output[256 * KIB];
};

struct decompressor {
    struct source source;
    enum magic_kind member; /* the kind being decoded; MAGIC_NONE between two frames or members */

    ZSTD_DCtx *zstd;
    size_t zstd_wanted; /* input bytes up to the end of the next block */
    bool zstd_may_hold_output;

    struct gzip_decoder *gzip;
    struct slice gzip_ready; /* the part of its output that is not yet handed on */
};

static bool is_nul(char c)
{
    return !c;
}

/* False at the end of the stream. */
static bool start_member(struct decompressor *self)
{
    struct source *below = self->source.below;
    struct slice head = source_peek(below, MAGIC_LEN);

    /* Tapes and some copying tools pad a file with zeros. */
    for (; head.len && !head.data[0]; head = source_peek(below, MAGIC_LEN))
        source_skip(below, slice_take_while(&head, is_nul).len);

    self->member = magic_find(head)->kind;
    if (self->member == MAGIC_ZSTD) {
        if (!self->zstd) {
            self->zstd = memory_checked(ZSTD_createDCtx());
            ZSTD_DCtx_setParameter(self->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_BITS);
        }
        self->zstd_wanted = 1;
        self->zstd_may_hold_output = false;
    } else if (self->member == MAGIC_GZIP) {
        if (!self->gzip) {
            self->gzip = memory_resize(NULL, 1, sizeof(*self->gzip));
            memset(&self->gzip->state, 0, sizeof(self->gzip->state));
        }
        isal_inflate_init(&self->gzip->state);
        self->gzip->state.crc_flag = ISAL_GZIP;
    } else {
        source_end_with(&self->source, head.len ? "other data follows the compressed stream" : NULL);
        return false;
    }
    return true;
}

static struct error *zstd_error(size_t code)
{
    if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
        memory_exhausted();
    if (ZSTD_getErrorCode(code) == ZSTD_error_frameParameter_windowTooLarge)
        return error_create(ERROR_FAILED, "zstd window is larger than the limit of 2 GiB");
    return error_create(ERROR_FAILED, "zstd " CORRUPT, ZSTD_getErrorName(code));
}

/* When ZSTD_decompressStream() fails, it does not say how much good output it wrote. So each call either only
 * fetches output that zstd still holds, or decodes a single block. */
static size_t step_zstd(struct decompressor *self, char *out, size_t capacity)
{
    struct slice available = source_peek(self->source.below, 1);
    size_t offered = self->zstd_may_hold_output ? 0 : MIN_OF(available.len, self->zstd_wanted);
    ZSTD_inBuffer input = { available.data, offered, 0 };
    ZSTD_outBuffer output = { out, capacity, 0 };

    if (!offered && !self->zstd_may_hold_output) {
        source_end_with(&self->source, "zstd stream is cut short");
        return 0;
    }
    self->zstd_wanted = ZSTD_decompressStream(self->zstd, &output, &input);
    if (ZSTD_isError(self->zstd_wanted)) {
        self->source.error = zstd_error(self->zstd_wanted);
        return 0;
    }
    source_skip(self->source.below, input.pos);
    self->zstd_may_hold_output = output.pos == capacity;
    if (!self->zstd_wanted)
        self->member = MAGIC_NONE;
    return output.pos;
}

static void step_gzip(struct decompressor *self)
{
    struct inflate_state *state = &self->gzip->state;
    /* ISA-L 2.30 loses its place in a header that is split between two calls. */
    struct slice input = source_peek(self->source.below, THRESHOLD(128 * KIB, 100));

    state->next_in = (uint8_t *)input.data;
    state->avail_in = (uint32_t)input.len;
    state->next_out = (uint8_t *)self->gzip->output;
    state->avail_out = sizeof(self->gzip->output);

    int status = isal_inflate(state);
    source_skip(self->source.below, input.len - state->avail_in);
    self->gzip_ready = slice_between(self->gzip->output, (const char *)state->next_out);
    if (status < 0)
        self->source.error =
            error_create(ERROR_FAILED, "gzip " CORRUPT,
                         status == ISAL_INCORRECT_CHECKSUM ? "wrong checksum" : "invalid data");
    else if (state->block_state == ISAL_BLOCK_FINISH)
        self->member = MAGIC_NONE;
    else if (!input.len && !self->gzip_ready.len)
        source_end_with(&self->source, "gzip stream is cut short");
}

static size_t produce(struct source *source, char *out, size_t capacity)
{
    struct decompressor *self = (struct decompressor *)source;

    while (!self->gzip_ready.len) {
        if (source->error || (self->member == MAGIC_NONE && !start_member(self)))
            return 0;
        if (self->member == MAGIC_GZIP) {
            step_gzip(self);
            continue;
        }
        size_t count = step_zstd(self, out, capacity);
        if (count)
            return count;
    }

    struct slice piece = slice_head(self->gzip_ready, capacity);
    memcpy(out, piece.data, piece.len);
    self->gzip_ready = slice_skip(self->gzip_ready, piece.len);
    return piece.len;
}

static void release(struct source *source)
{
    struct decompressor *self = (struct decompressor *)source;

    ZSTD_freeDCtx(self->zstd);
    free(self->gzip);
}

struct source *source_decompress(struct source *below)
{
    struct decompressor *self = memory_new(struct decompressor);

    self->source = (struct source){ .produce = produce, .release = release, .below = below };
    return &self->source;
}
