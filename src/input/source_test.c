#include <unistr.h>
#include <zstd.h>

#include "base/memory.h"
#include "input/source.h"
#include "support/random.h"
#include "support/testing.h"

#define SEEDS 20
/* What `printf 'main;f 1\n' | gzip -n` writes. */
#define GZIPPED \
    "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\xcb\x4d\xcc\xcc\xb3" \
    "\x4e\x53\x30\xe4\x02\x00\x60\x3c\xcd\xad\x09\x00\x00\x00"

/* Gives its bytes in pieces of random sizes, as a pipe may. */
struct dripping_source {
    struct source source;
    struct slice rest;
    struct random random;
    const char *failure; /* the error that follows the bytes; or NULL */
};

static size_t drip(struct source *source, char *out, size_t capacity)
{
    static const size_t sizes[] = { 1, 1, 2, 3, 7, 500, 70000 };
    struct dripping_source *self = (struct dripping_source *)source;
    size_t size = random_pick(&self->random, sizes);
    struct slice piece = slice_head(self->rest, MIN_OF(size, capacity));

    memcpy(out, piece.data, piece.len);
    self->rest = slice_skip(self->rest, piece.len);
    if (!piece.len && self->failure)
        source->error = error_create(ERROR_SYSTEM, "%s", self->failure);
    return piece.len;
}

static struct source *dripping(struct slice bytes, uint64_t seed, const char *failure)
{
    struct dripping_source *self = memory_new(struct dripping_source);

    *self = (struct dripping_source){ { .produce = drip }, bytes, { seed }, failure };
    return &self->source;
}

/* Takes all of the source by a random mix of reads and peeks, and destroys it. */
static void assert_gives(struct source *source, uint64_t seed, struct slice want, const char *want_error)
{
    static const size_t sizes[] = { 1, 2, 5, 300, 100000 };
    CLEANUP(buffer_deinit) struct buffer got = { 0 };
    struct random random = { seed };
    size_t asked, given;

    do {
        asked = random_pick(&random, sizes);
        if (random_below(&random, 2)) {
            given = source_read(source, buffer_reserve(&got, asked), asked);
            got.len += given;
        } else {
            struct slice shown = slice_head(source_peek(source, asked), asked);

            buffer_append(&got, shown);
            source_skip(source, given = shown.len);
        }
    } while (given == asked);
    assert_int_equal(got.len, want.len);
    assert_true(slice_equal(buffer_slice(&got), want));
    assert_string_equal(source->error ? source->error->message : "none", want_error ? want_error : "none");
    source_destroy(source);
}

#define BYTES(literal) \
    { \
        literal, sizeof(literal) - 1 \
    }

static struct layer_case {
    const char *name;
    struct source *(*layer)(struct source *below);
    struct slice bytes;
    const char *want, *want_error, *failure_below;
} cases[] = {
    { "a gzip member", source_decompress, BYTES(GZIPPED), "main;f 1\n" },
    { "zeros between members are padding", source_decompress, BYTES(GZIPPED "\0\0\0" GZIPPED "\0"),
      "main;f 1\nmain;f 1\n" },
    { "text after a member is an error", source_decompress, BYTES(GZIPPED "more"), "main;f 1\n",
      "other data follows the compressed stream" },
    { "a member without its last byte",
      source_decompress,
      { GZIPPED, sizeof(GZIPPED) - 2 },
      "main;f 1\n",
      "gzip stream is cut short" },
    { "the file's error is named, and not the cut that it causes",
      source_decompress,
      { GZIPPED, sizeof(GZIPPED) - 2 },
      "main;f 1\n",
      "disk failed",
      "disk failed" },
    { "little-endian UTF-16", source_from_utf16, BYTES("\xff\xfex\0\xe9\0\x3d\xd8\0\xde"), "xé😀" },
    { "big-endian UTF-16", source_from_utf16, BYTES("\xfe\xff\0x\0\xe9\xd8\x3d\xde\0"), "xé😀" },
    { "UTF-16 with a byte left over", source_from_utf16, BYTES("\xff\xfex\0y"), "x",
      "UTF-16 text ends in half a character" },
    { "UTF-16 with a lone surrogate", source_from_utf16, BYTES("\xff\xfex\0\0\xdey\0"), "x",
      "UTF-16 text holds a surrogate that has no partner" },
    { "CR becomes LF", source_from_cr_lines, BYTES("a\r\rb\r"), "a\n\nb\n" },
    { "an error comes after the bytes before it", source_from_cr_lines, BYTES("a\rb"), "a\nb", "disk failed",
      "disk failed" },
};

static void check_layer_case(void **state)
{
    const struct layer_case *row = *state;

    for (uint64_t seed = 0; seed < SEEDS; seed++)
        assert_gives(row->layer(dripping(row->bytes, seed, row->failure_below)), ~seed,
                     slice_from_string(row->want), row->want_error);
}

static void append_zstd_frame(struct buffer *out, struct slice text)
{
    size_t room = ZSTD_compressBound(text.len);

    out->len += ZSTD_compress(buffer_reserve(out, room), room, text.data, text.len, 1);
}

static void utf16_in_two_zstd_frames_comes_out_whole_wherever_they_meet(void **state)
{
    static const uint16_t *const characters[] = { u"a", u"\n", u"é", u"€", u"😀" };

    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        CLEANUP(buffer_deinit) struct buffer text = { 0 };
        CLEANUP(buffer_deinit) struct buffer wide = { 0 };
        CLEANUP(buffer_deinit) struct buffer packed = { 0 };
        struct random random = { seed };

        buffer_append(&wide, (struct slice){ (const char *)u"\ufeff", 2 });
        /* The first two are longer than a zstd block, and than the converter's buffer. */
        for (size_t count = seed < 2 ? 80000 : 300; count; count--) {
            const uint16_t *units = random_pick(&random, characters);
            size_t len = 4;

            buffer_append(&wide, (struct slice){ (const char *)units, 2 * u16_strlen(units) });
            u16_to_u8(units, u16_strlen(units), (uint8_t *)buffer_reserve(&text, len), &len);
            text.len += len;
        }

        size_t cut = random_below(&random, wide.len);
        append_zstd_frame(&packed, slice_head(buffer_slice(&wide), cut));
        append_zstd_frame(&packed, slice_skip(buffer_slice(&wide), cut));
        assert_gives(source_from_utf16(source_decompress(dripping(buffer_slice(&packed), seed, NULL))), ~seed,
                     buffer_slice(&text), NULL);
    }
}

static void a_last_line_without_its_end_counts_unless_an_error_cut_it(void **state)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        CLEANUP(buffer_deinit) struct buffer line = { 0 };
        CLEANUP(buffer_deinit) struct buffer lines = { 0 };
        struct source *source = dripping(SLICE("first\n\nlast"), seed, seed % 2 ? "disk failed" : NULL);

        while (source_read_line(source, &line))
            buffer_printf(&lines, "<%s>", line.data);
        assert_slice_equal(buffer_slice(&lines), seed % 2 ? "<first><>" : "<first><><last>");
        source_destroy(source);
    }
}

int main(void)
{
    const struct CMUnitTest properties[] = {
        cmocka_unit_test(utf16_in_two_zstd_frames_comes_out_whole_wherever_they_meet),
        cmocka_unit_test(a_last_line_without_its_end_counts_unless_an_error_cut_it),
    };

    return run_table(cases, check_layer_case) + cmocka_run_group_tests(properties, NULL, NULL);
}
