#include "store/spill.h"

#include <inttypes.h>
#include <unistd.h>

#include "support/testing.h"

static const char *const paths[] = { "0.zst", "1.zst", "2.zst", "merged.zst" };

static void write_spill(const char *path, const char *text)
{
    CLEANUP(output_file_deinit) struct output_file file;

    assert_null(output_file_open_scratch(&file, path));
    buffer_append_string(&file.text, text);
    assert_null(output_file_commit(&file));
}

static struct error *take_line(void *text, struct slice stack, struct tally amount)
{
    buffer_printf(text, "%.*s %" PRIu64, SLICE_ARGS(stack), amount.weight);
    buffer_printf(text, amount.samples ? "/%" PRIu64 "\n" : "\n", amount.samples);
    return NULL;
}

static void assert_merges_to(const char *const *inputs, size_t count, const char *want)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    assert_null(spill_merge(inputs, count, (struct spill_sink){ take_line, &text }));
    assert_slice_equal(buffer_slice(&text), want);
}

static void assert_merge_fails(size_t count, const char *cause)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct error *error = spill_merge(paths, count, (struct spill_sink){ take_line, &text });

    assert_true(error && strstr(error->message, cause));
    error_destroy(error);
}

static struct merge_case {
    const char *name, *spills[3], *want;
} merge_cases[] = {
    { "equal stacks add up", { "a 1\nc 2\n", "b 4\nc 8\n", "a 16\n" }, "a 17\nb 4\nc 10\n" },
    { "a stack comes before its callees", { "a;b 1\n", "a 2\n", "a b 3\n" }, "a 2\na b 3\na;b 1\n" },
    { "a name may end in a number", { "f 1 2\n", "f 1 3\n", "" }, "f 1 5\n" },
    { "only the sum is rounded", { "a 0.2\nb 0.6\n", "a 0.2\nb 0.6\n", "a 0.1\nb 0.2\n" }, "a 1\nb 1\n" },
    { "samples add up too", { "a 0.5/1\n", "a 7/2\n", "a 1/4\n" }, "a 9/7\n" },
    { "all 64 bits count", { "a 18446744073709551614\n", "", "a 1\n" }, "a 18446744073709551615\n" },
};

/* At once, and with the first two spills merged beforehand. */
static void check_merge(void **state)
{
    const struct merge_case *row = *state;

    for (size_t i = 0; i < ARRAY_LEN(row->spills); i++)
        write_spill(paths[i], row->spills[i]);
    assert_merges_to(paths, 3, row->want);
    assert_null(spill_merge_into(paths, 2, paths[3]));
    assert_merges_to(paths + 2, 2, row->want);
}

static void a_line_may_be_longer_than_a_read(void **state)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    for (unsigned i = 0; i < 50000; i++)
        buffer_printf(&text, "f%u;", i * 2654435761U);
    buffer_append_string(&text, "leaf 1\n");
    write_spill(paths[0], buffer_string(&text));
    assert_merges_to(paths, 1, text.data);
}

static void a_sum_past_64_bits_is_an_error(void **state)
{
    write_spill(paths[0], "a 18446744073709551615\n");
    write_spill(paths[1], "a 1\n");
    assert_merge_fails(2, "64 bits");
}

static void a_damaged_spill_is_an_error(void **state)
{
    write_spill(paths[0], "a 1\n");
    write_spill(paths[1], "a 1\nb 2\n");
    assert_int_equal(truncate(paths[1], 12), 0);
    assert_merge_fails(2, "damaged");
    write_spill(paths[0], "no weight\n");
    assert_merge_fails(1, "damaged");
}

int main(void)
{
    const struct CMUnitTest others[] = {
        cmocka_unit_test(a_line_may_be_longer_than_a_read),
        cmocka_unit_test(a_sum_past_64_bits_is_an_error),
        cmocka_unit_test(a_damaged_spill_is_an_error),
    };
    char folder[] = "/tmp/foldstack-spill-XXXXXX";

    if (!mkdtemp(folder) || chdir(folder))
        return 1;

    int failures = run_table(merge_cases, check_merge) + cmocka_run_group_tests(others, NULL, NULL);
    for (size_t i = 0; i < ARRAY_LEN(paths); i++)
        unlink(paths[i]);
    return rmdir(folder) || failures;
}
