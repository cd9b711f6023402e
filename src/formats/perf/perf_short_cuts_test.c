/* Each short cut must give what the long way gives, for lines that are nearly right too. */
#include "formats/perf/perf_frame.h"
#include "formats/perf/perf_header_memo.h"
#include "support/random.h"
#include "support/testing.h"
#include "symbols/symbol_tidy.h"

#define ROUNDS 30000
#define LINE_MAX_LEN 160

static void assert_same_text(struct slice a, struct slice b)
{
    assert_int_equal(a.len, b.len);
    assert_true(slice_equal(a, b));
}

/* Changes digits, and in some rounds other bytes. */
static struct slice mutate(char *line, const char *model, struct random *random)
{
    static const char others[] = " \t:-/[]().+x0129af|K";
    size_t len = strlen(model);

    for (size_t i = 0; i < len; i++)
        line[i] = (char)(is_digit(model[i]) && model[i + 1] != 'x' ? '0' + random_below(random, 10)
                                                                   : (size_t)model[i]);
    for (size_t changes = random_below(random, 3); changes; changes--)
        line[random_below(random, len)] = others[random_below(random, sizeof(others) - 1)];
    return slice_trim_end((struct slice){ line, len });
}

static void a_remembered_header_equals_a_parsed_one(void **state)
{
    static const char *const models[] = {
        "app  1234 [001]  5000.000250:     999999 cycles:",
        "app  1234/1235  5000.000250: cpu-clock:u: payload 1.000000: 7 x:",
        "        worker-3    1234 [001]  5000.000250:    1000000 cycles:      7f3a10000001 f+0x1 (/a)",
        "             app    -1 [-01]  5000.000250: cycles:",
        "app 2147483647 [001]  5000.000250: cycles:",
        "a 1 1.000000: e:  1234  5000.000250: cycles:",
        "     inl  5266   1   156.764661: 7 r1a8:",
        "app  5266 [001] K       1.000000: ev:",
        "Shard 3           156.764661: 1 ev:",
        "app  1234 [001]  5000.000250: PERF_RECORD_EXIT(1:1):(1:1)",
    };
    char(*lines)[LINE_MAX_LEN] = test_malloc((size_t)ROUNDS * LINE_MAX_LEN);
    static struct perf_header_memo memos[2];
    struct random random = { 1 };
    size_t headers = 0;

    for (size_t round = 0; round < ROUNDS; round++) {
        struct slice line = mutate(lines[round], models[round / 50 % ARRAY_LEN(models)], &random);
        bool trust_widths = round % 2;
        struct perf_header got, want;
        bool is_header = perf_header_parse_timed(&want, line, trust_widths);

        assert_int_equal(perf_header_memo_parse(&memos[trust_widths], &got, line, trust_widths), is_header);
        if (!is_header)
            continue;
        headers++;
        assert_true(got.pid == want.pid && got.tid == want.tid && got.cpu == want.cpu);
        assert_true(got.comm_end == want.comm_end && got.is_record == want.is_record && got.has_fields);
        assert_same_text(got.comm, want.comm);
        assert_same_text(got.time, want.time);
        assert_same_text(got.period, want.period);
        assert_same_text(got.event, want.event);
        assert_same_text(got.rest, want.rest);
        assert_same_text(got.frame, want.frame);
    }
    assert_true(headers > ROUNDS / 2);
    test_free(lines);
}

/* One more space before the address changes nothing, but it leads the long way. */
static void a_plain_one_line_frame_equals_a_searched_one(void **state)
{
    static const char *const models[] = {
        "       7f3a10000001 read_table+0x1d (/srv/app/bin/server)",
        "   ffffffff81000001 f (/a)",
        "       7f3a10000001 data (//anon)     7f3a10000002 f (/a)",
        "       7f3a10000001 data 0000000000000000 f (/a)",
        "       7f3a10000001 f(int) const+0x1 (/a) 0x1/0x2/P/-/-/0 (/b)",
    };
    struct random random = { 1 };
    char line[LINE_MAX_LEN];

    for (size_t round = 0; round < ROUNDS; round++) {
        struct perf_header want = { .rest = mutate(line, random_pick(&random, models), &random) }, got = want;

        if (!slice_starts_with(want.rest, "   "))
            continue;
        got.rest = slice_skip(want.rest, 1);
        perf_header_find_frame(&want);
        perf_header_find_frame(&got);
        /* Unless it is that space which makes the first word wide enough for an address. */
        if (slice_end(slice_take_word(&got.rest)) - line > PERF_ADDRESS_SPAN + 1)
            assert_same_text(got.frame, want.frame);
    }
}

static void a_quickly_cut_name_equals_a_split_one(void **state)
{
    static const char *const ends[] = {
        " read_table+0x1d (/srv/app/bin/a-rather-long-name-of-a-server)",
        " f(int)+0x1 (/a (deleted))",
        " f+0x1+0x2 (/a+0x10)",
        " f+0x00000000000000001 (/a)",
        " f(int)",
        " face+0x1",
        " (/a)",
        " f",
    };
    struct random random = { 1 };
    char lines[2 * LINE_MAX_LEN] =
        "a header  1234  5000.000250: cycles: (of some) length\n\t            1000";
    char *line = strchr(lines, '\t');
    size_t cut = 0;

    for (size_t round = 0; round < ROUNDS; round++) {
        struct slice text = mutate(line + PERF_ADDRESS_SPAN, random_pick(&random, ends), &random), module;
        struct perf_frame frame = perf_frame_parse(slice_between(line, slice_end(text)));

        /* Without a space after its address, a line is no frame. */
        if (text.data[0] != ' ' ||
            !perf_frame_cut_to_name(lines, slice_between(line, slice_end(text)), &text, &module))
            continue;
        cut++;
        assert_same_text(slice_trim_start(text), frame.symbol);
        assert_same_text(symbol_without_offset(module), frame.module);
    }
    assert_true(cut > ROUNDS / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_remembered_header_equals_a_parsed_one),
        cmocka_unit_test(a_plain_one_line_frame_equals_a_searched_one),
        cmocka_unit_test(a_quickly_cut_name_equals_a_split_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
