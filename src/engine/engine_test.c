/* The property that all else rests on: threads and chunks change nothing, whatever the text. */
#include "engine/engine.h"

#include "support/fold_text.h"
#include "support/random.h"
#include "support/testing.h"

static void assert_same_in_any_chunks(struct slice text, struct random *random, size_t largest_chunk)
{
    struct read_options options = { .show_source_lines = random_below(random, 2) };
    struct engine_job job = { .options = &options, .threads = 1, .chunk_size = 256 * MIB };
    struct folding whole = fold_text(text, job);

    assert_true(whole.stacks.len > 0);
    for (int round = 0; round < 3; round++) {
        job.threads = 1 + (unsigned)random_below(random, 6);
        job.chunk_size = 1 + random_below(random, largest_chunk);

        struct folding chunked = fold_text(text, job);
        assert_string_equal(buffer_string(&chunked.findings), buffer_string(&whole.findings));
        assert_string_equal(buffer_string(&chunked.stacks), buffer_string(&whole.stacks));
        folding_deinit(&chunked);
    }
    folding_deinit(&whole);
}

static void any_order_of_perf_lines_folds_the_same_in_any_chunks(void **state)
{
    static const char *const lines[] = {
        "\n",
        "\n",
        "\n",
        "\r\n",
        "two\n",
        "       two\n",
        "# remark\n",
        "some noise that is long\n",
        "app  77 \n",
        "app    12 [001] 1.000000: 5 ev: \n",
        "lines    13 1.000000: 7 ev: \n",
        "app    12 1.000000: s:e: text\n",
        "app    12 1.000000: PERF_RECORD_EXIT(1:1):(1:1)\n",
        " ABI:2    AX:0x1 \n",
        "  a.c:12\n",
        "             app    12 1.000000: 3 ev:              1000 f+0x1 (/a)\n",
        "\t            1000 f+0x1 (/a)\n",
        "\t            2000 g+0x1 (/a)\n",
        "\t            3000 h\n",
        "    4000 i (/a)\n",
    };

    for (uint64_t seed = 1; seed <= 150; seed++) {
        struct random random = { seed };
        struct buffer text = { 0 };

        buffer_append_string(&text, "app    12 1.000000: 5 ev: \n\t            1000 f (/a)\n");
        for (int i = 0; i < 120; i++)
            buffer_append_string(&text, random_pick(&random, lines));
        text.len -= random_below(&random, 2) * random_below(&random, 20);
        assert_same_in_any_chunks(buffer_slice(&text), &random, 200);
        buffer_deinit(&text);
    }
}

/* Large enough to be read in ranges, and for the workers' trees to be merged along the way. */
static void a_large_file_folds_the_same_in_any_chunks(void **state)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    struct random random = { 1 };

    for (int sample = 0; sample < 6000; sample++) {
        buffer_printf(&text, "app %5zu 1.%06d: %zu ev%zu: \n", random_below(&random, 4), sample,
                      random_below(&random, 100), random_below(&random, 2));
        for (size_t depth = random_below(&random, 70); depth; depth--)
            buffer_printf(&text, "\t%16zx f%zu (/a)\n", depth, depth < 3 ? 0 : random_below(&random, 5));
        buffer_append_string(&text, sample % 1000 ? "\n" : "\nsome noise that is long\n");
    }
    assert_true(text.len > 2 * MIB);
    assert_same_in_any_chunks(buffer_slice(&text), &random, 100000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_perf_lines_folds_the_same_in_any_chunks),
        cmocka_unit_test(a_large_file_folds_the_same_in_any_chunks),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
