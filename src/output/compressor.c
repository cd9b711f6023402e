#include "output/compressor.h"

#include <isa-l/igzip_lib.h>
#include <zstd.h>

#include "base/memory.h"
#include "base/threshold.h"

#define STEP THRESHOLD(128 * KIB, 100)

struct compressor {
    ZSTD_CCtx *zstd; /* NULL for gzip */
    struct isal_zstream *gzip;
    struct buffer packed;
};

struct compressor *compressor_create(enum compression compression)
{
    if (compression == COMPRESSION_NONE)
        return NULL;

    struct compressor *compressor = memory_new(struct compressor);
    if (compression != COMPRESSION_GZIP) {
        compressor->zstd = memory_checked(ZSTD_createCCtx());
        ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag, 1);
        if (compression == COMPRESSION_QUICK_ZSTD)
            ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_compressionLevel, 1);
        return compressor;
    }
    compressor->gzip = memory_zeroed(1, sizeof(*compressor->gzip) + ISAL_DEF_LVL1_DEFAULT);
    isal_deflate_init(compressor->gzip);
    compressor->gzip->gzip_flag = IGZIP_GZIP;
    compressor->gzip->level = 1;
    compressor->gzip->level_buf = (uint8_t *)(compressor->gzip + 1);
    compressor->gzip->level_buf_size = ISAL_DEF_LVL1_DEFAULT;
    return compressor;
}

void compressor_destroy(struct compressor *compressor)
{
    if (!compressor)
        return;
    ZSTD_freeCCtx(compressor->zstd);
    free(compressor->gzip);
    buffer_deinit(&compressor->packed);
    free(compressor);
}

static void feed_zstd(struct compressor *compressor, struct slice text, bool is_last)
{
    ZSTD_inBuffer input = { text.data, text.len, 0 };
    size_t unwritten;

    do {
        ZSTD_outBuffer output = { buffer_reserve(&compressor->packed, STEP), STEP, 0 };

        unwritten =
            ZSTD_compressStream2(compressor->zstd, &output, &input, is_last ? ZSTD_e_end : ZSTD_e_continue);
        /* With these settings, nothing else can fail. */
        if (ZSTD_isError(unwritten))
            memory_exhausted();
        compressor->packed.len += output.pos;
    } while (input.pos < input.size || (is_last && unwritten));
}

static void feed_gzip(struct compressor *compressor, struct slice text, bool is_last)
{
    struct isal_zstream *stream = compressor->gzip;

    stream->next_in = (uint8_t *)text.data;
    stream->avail_in = (uint32_t)text.len;
    stream->end_of_stream = is_last;
    do {
        stream->next_out = (uint8_t *)buffer_reserve(&compressor->packed, STEP);
        stream->avail_out = STEP;
        isal_deflate(stream);
        compressor->packed.len += STEP - stream->avail_out;
    } while (stream->avail_in || (is_last && stream->internal_state.state != ZSTATE_END));
}

struct slice compressor_feed(struct compressor *compressor, struct slice text, bool is_last)
{
    compressor->packed.len = 0;
    if (compressor->zstd)
        feed_zstd(compressor, text, is_last);
    else
        feed_gzip(compressor, text, is_last);
    return buffer_slice(&compressor->packed);
}
