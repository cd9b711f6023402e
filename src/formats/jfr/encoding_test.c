#include "formats/jfr/encoding.h"

#include "support/random.h"
#include "support/testing.h"

static void append_number(struct buffer *out, uint64_t number)
{
    for (int i = 1; i < JFR_NUMBER_LEN_MAX && number > 0x7f; i++, number >>= 7)
        buffer_append_byte(out, (char)(number | 0x80));
    buffer_append_byte(out, (char)number);
}

static void numbers_of_every_length_are_read_and_skipped(void **state)
{
    struct random random = { 1 };

    for (int round = 0; round < 300; round++) {
        CLEANUP(buffer_deinit) struct buffer text = { 0 };
        uint64_t numbers[150];
        size_t ends[ARRAY_LEN(numbers)], longest = 1 + random_below(&random, 64);

        for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
            size_t bits =
                round % 3 ? 1 + random_below(&random, longest) : (size_t)64 >> random_below(&random, 3);

            numbers[i] = (UINT64_MAX - random_below(&random, 1000) * 0x0123456789abcd) >> (64 - bits);
            append_number(&text, numbers[i]);
            ends[i] = text.len;
        }

        struct bytes read = { buffer_slice(&text) }, all = read;
        for (size_t i = 0; i < ARRAY_LEN(numbers); i++) {
            struct bytes skipped = all;

            assert_int_equal(jfr_number(&read), numbers[i]);
            jfr_skip_numbers(&skipped, i + 1);
            assert_false(skipped.is_short);
            assert_int_equal(text.len - skipped.rest.len, ends[i]);
        }
        jfr_skip_numbers(&all, ARRAY_LEN(numbers) + 1);
        assert_true(all.is_short);
    }
}

static void every_form_of_string_becomes_utf8(void **state)
{
    const struct {
        struct slice encoded;
        const char *want;
    } cases[] = {
        { SLICE("\3\2\xc3\xa9"), "\xc3\xa9" },
        { SLICE("\5\1\xe9"), "\xc3\xa9" },
        { SLICE("\4\1\xe9\1"), "\xc3\xa9" },
        { SLICE("\3\6\xed\xa0\xbd\xed\xb8\x80"), "\xf0\x9f\x98\x80" },
        { SLICE("\4\2\xbd\xb0\3\x80\xbc\3"), "\xf0\x9f\x98\x80" },
        { SLICE("\1"), "" },
    };

    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        CLEANUP(buffer_deinit) struct buffer text = { 0 };
        struct bytes bytes = { cases[i].encoded };

        jfr_string(&bytes, &text);
        assert_string_equal(buffer_string(&text), cases[i].want);
        assert_false(bytes.is_short || bytes.rest.len);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_of_every_length_are_read_and_skipped),
        cmocka_unit_test(every_form_of_string_becomes_utf8),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
