#include "input/input.h"
#include "input/kept_text.h"
#include "support/memory_file.h"

static void assert_refused(struct error *error, const char *start)
{
    assert_non_null(error);
    assert_slice_equal(slice_head(slice_from_string(error->message), strlen(start)), start);
    error_destroy(error);
}

static void offsets_in_a_large_file_count_from_after_its_byte_order_mark(void **state)
{
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };
    CLEANUP(input_close) struct input input;
    char got[20];
    size_t len = sizeof(got), count = INPUT_HEAD_LEN / 8 + 1;

    buffer_append_string(&bytes, "\xef\xbb\xbf");
    for (size_t i = 0; i < count; i++)
        buffer_printf(&bytes, "%07zu\n", i);
    assert_null(input_open(&input, memory_file(buffer_slice(&bytes))));
    assert_true(input.is_seekable);
    assert_int_equal(input_head(&input).len, INPUT_HEAD_LEN);
    assert_null(input_read_at(&input, 8 * 100, got, &len));
    assert_slice_equal((struct slice){ got, len }, "0000100\n0000101\n0000");
    assert_null(input_read_at(&input, 8 * count - 3, got, &len));
    assert_int_equal(len, 3);
}

static void cr_ends_lines_only_in_text_that_has_no_lf(void **state)
{
    CLEANUP(input_close) struct input without;
    CLEANUP(input_close) struct input with;

    assert_null(input_open(&without, memory_file(SLICE("a 1\rb 2\r"))));
    assert_slice_equal(input_head(&without), "a 1\nb 2\n");
    assert_null(input_open(&with, memory_file(SLICE("a\rb 2\n"))));
    assert_slice_equal(input_head(&with), "a\rb 2\n");
}

static void another_compression_is_named_with_the_command_that_unpacks_it(void **state)
{
    CLEANUP(input_close) struct input input;

    assert_refused(input_open(&input, memory_file(SLICE("\xfd\x37zXZ\0"))),
                   "it is compressed with xz; try: xz -dc '/proc/self/fd/");
}

static void a_device_is_refused_where_a_regular_file_is_needed(void **state)
{
    CLEANUP(input_close) struct input input;

    assert_refused(input_open_bytes(&input, "/dev/null", true), "it is no regular file");
}

static void kept_text_is_the_decoded_text_and_outlives_its_input(void **state)
{
    CLEANUP(buffer_deinit) struct buffer again = { 0 };
    CLEANUP(kept_text_deinit) struct kept_text kept;
    struct input input;
    char text[20];

    assert_null(input_open(&input, memory_file(SLICE("\xff\xfex\0\n\0y\0\n\0z\0"))));
    assert_null(kept_text_init(&kept, &input));
    assert_int_equal(source_read(input.text, text, sizeof(text)), 5);
    input_close(&input);
    assert_null(kept_text_append(&kept, 2, 4, &again));
    assert_null(kept_text_append(&kept, 0, 2, &again));
    assert_slice_equal(buffer_slice(&again), "y\nz\nx\n");
    assert_refused(kept_text_append(&kept, 2, 5, &again), "cannot read an input again: it has shrunk");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(offsets_in_a_large_file_count_from_after_its_byte_order_mark),
        cmocka_unit_test(cr_ends_lines_only_in_text_that_has_no_lf),
        cmocka_unit_test(another_compression_is_named_with_the_command_that_unpacks_it),
        cmocka_unit_test(a_device_is_refused_where_a_regular_file_is_needed),
        cmocka_unit_test(kept_text_is_the_decoded_text_and_outlives_its_input),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
