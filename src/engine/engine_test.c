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
        assert_string_equal(buffer_string(&chunked.outcome), buffer_string(&whole.outcome));
        assert_string_equal(buffer_string(&chunked.stacks), buffer_string(&whole.stacks));
        folding_deinit(&chunked);
    }
    folding_deinit(&whole);
}

static void assert_same_in_any_order(const char *start, const char *const *lines, size_t count)
{
    for (uint64_t seed = 1; seed <= 25; seed++) {
        struct random random = { seed };
        struct buffer text = { 0 };

        buffer_append_string(&text, start);
        for (int i = 0; i < 120; i++)
            buffer_append_string(&text, lines[random_below(&random, count)]);
        text.len -= random_below(&random, 2) * random_below(&random, 20);
        assert_same_in_any_chunks(buffer_slice(&text), &random, 200);
        buffer_deinit(&text);
    }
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

    assert_same_in_any_order("app    12 1.000000: 5 ev: \n\t            1000 f (/a)\n", lines,
                             ARRAY_LEN(lines));
}

static void any_order_of_dump_lines_folds_the_same_in_any_chunks(void **state)
{
    static const char *const lines[] = {
        "\n",
        "\"a\" #1 prio=5 runnable\n",
        "\"two\n",
        "lines\" #2 prio=5\n",
        "\"bare\"\n",
        "#3 \"plain\"\n",
        "   java.lang.Thread.State: RUNNABLE\n",
        "   java.lang.Thread.State: BLOCKED\n",
        "\tat A.f(A.java:1)\n",
        "\tat B.g(B.java:2)\n",
        "      C.h(C.java:3)\n",
        "\t- locked <0x1> (a A)\n",
        "log\n",
        "AnException: x\n",
    };

    assert_same_in_any_order("\"a\" #1 prio=5 runnable\n\tat A.f(A.java:1)\n\n", lines, ARRAY_LEN(lines));
}

static void any_order_of_logged_dump_lines_folds_the_same_in_any_chunks(void **state)
{
    static const char *const lines[] = {
        "\n",
        "\"a\" #1 prio=5 runnable\n",
        "\tat A.f(A.java:1)\n",
        "web-1 | \"b\" #1 prio=5 runnable\n",
        "web-1 | \"bare\"\n",
        "web-1 |    java.lang.Thread.State: RUNNABLE\n",
        "web-1 | \tat B.g(B.java:2)\n",
        "web-1 | \n",
        "web-2 | \"c\" #1 prio=5 runnable\n",
        "web-2 | \tat C.h(C.java:3)\n",
        "web-2 | a.AnException: x\n",
        "10:00:00Z stdout P \tat D.\n",
        "10:00:01Z stdout F i(D.java:4)\n",
        "{\"log\":\"\\\"d\\\" #1 prio=5 runnable\\n\"}\n",
        "{\"log\":\"\\tat E.j(E.java:5)\\n\"}\n",
        "Java stack information for the threads listed above:\n",
    };

    assert_same_in_any_order("\"a\" #1 prio=5 runnable\n\tat A.f(A.java:1)\n\n", lines, ARRAY_LEN(lines));
}

static void any_order_of_json_lines_folds_the_same_in_any_chunks(void **state)
{
    static const char *const lines[] = {
        "{\n\"tid\": \"1\", \"name\": \"a\",\n",
        "{\"name\": \"b\", \"stack\": [\"B.g()\"]},\n",
        "{\n",
        "},\n",
        "\n",
        "\"stack\": [\n\"A.f()\"]\n},\n",
        "\"container\": \"{\",\n",
    };

    assert_same_in_any_order("{\"threadDump\": {\n{\"tid\": \"1\", \"stack\": [\"A.f()\"]},\n", lines,
                             ARRAY_LEN(lines));
}

static void any_order_of_lockstat_lines_folds_the_same_in_any_chunks(void **state)
{
    static const char *const lines[] = {
        "\n",
        "------\n",
        "One: 9 events in 1.0 seconds (9 events/sec)\n",
        "Two: 9 events in 1.0 seconds (9 events/sec)\n",
        "Count indv cuml rcnt nsec CPU+PIL Caller\n",
        "    9  50% 100% 0.00 15 lock f+0x2c\n",
        "  1024 |@@ 6 g\n",
        "                    h\n",
        "1 3 lock f 0.000000 45\n",
        "some noise\n",
    };

    assert_same_in_any_order("Count indv cuml rcnt nsec Lock Caller\n 1 1% 1% 0.00 1 lock f\n----\n", lines,
                             ARRAY_LEN(lines));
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

/* Each byte is a sample, whose stack is its two hex digits. */
static void read_bytes_as_samples(void *parser, struct input *input)
{
    struct collector *collector = parser;
    struct added_sample added = { .sample = { .labels = NO_LABELS,
                                              .amount = { .weight = 1, .samples = 1 } } };

    for (; source_peek(input->text, 1).len; added.sample.offset++) {
        static const char digits[] = "0123456789abcdef";
        uint8_t byte = 0;

        source_read(input->text, (char *)&byte, 1);
        uint32_t frames[] = { collector_name(collector, (struct slice){ digits + byte % 16, 1 }),
                              collector_name(collector, (struct slice){ digits + byte / 16, 1 }) };
        collector_add(collector, &added, frames, ARRAY_LEN(frames));
    }
}

static bool recognise_any_bytes(struct source *bytes)
{
    return true;
}

static void a_whole_reader_gets_raw_bytes_and_loses_no_sample(void **state)
{
    const struct format format = { .recognise_bytes = recognise_any_bytes,
                                   .whole = &(struct whole_reader){ read_bytes_as_samples } };
    CLEANUP(buffer_deinit) struct buffer bytes = { 0 };

    /* As text, this would be a byte order mark and a line end of UTF-16. */
    for (int i = 0; i < 30000; i++)
        buffer_append(&bytes, SLICE("\xff\xfe\r\0\n\0"));

    struct folding folding = fold_text(
        buffer_slice(&bytes), (struct engine_job){ .format = &format, .threads = 3, .chunk_size = 64 });
    assert_string_equal(buffer_string(&folding.stacks),
                        "0;0 60000\n0;a 30000\n0;d 30000\nf;e 30000\nf;f 30000\n");
    folding_deinit(&folding);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_of_perf_lines_folds_the_same_in_any_chunks),
        cmocka_unit_test(any_order_of_dump_lines_folds_the_same_in_any_chunks),
        cmocka_unit_test(any_order_of_logged_dump_lines_folds_the_same_in_any_chunks),
        cmocka_unit_test(any_order_of_json_lines_folds_the_same_in_any_chunks),
        cmocka_unit_test(any_order_of_lockstat_lines_folds_the_same_in_any_chunks),
        cmocka_unit_test(a_large_file_folds_the_same_in_any_chunks),
        cmocka_unit_test(a_whole_reader_gets_raw_bytes_and_loses_no_sample),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
