#include "formats/json/json_stream.h"

#include <jansson.h>

#include "support/random.h"
#include "support/testing.h"

static const struct {
    const char *text;
    int shift;
    int64_t want;
} scaled[] = {
    { "0", 9, 0 },
    { "-0.0", 0, 0 },
    { "0.01", 9, 10000000 },
    { "2.5", 0, 3 },
    { "-2.5", 0, -3 },
    { "2.4999", 0, 2 },
    { "12E+2", 1, 12000 },
    { "125e-2", 1, 13 },
    { "1e-99999999999999999999", 9, 0 },
    { "0e99999", 0, 0 },
    { "0.000000000000000000000000000007", 30, 7 },
    { "0.29999999999999999999999999", 1, 3 },
    { "123456789012345678901234567890e-20", 0, 1234567890 },
};

static void numbers_are_scaled_in_decimal(void **state)
{
    struct json_number number;
    __int128 got;

    for (size_t i = 0; i < ARRAY_LEN(scaled); i++) {
        assert_true(json_number_parse(slice_from_string(scaled[i].text), &number));
        assert_true(json_number_scale(number, scaled[i].shift, &got));
        assert_true(got == scaled[i].want);
    }
    assert_true(json_number_parse(SLICE("1e31"), &number));
    assert_false(json_number_scale(number, 0, &got));
}

static void integers_of_every_length_are_read(void **state)
{
    struct random random = { 1 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(json_stream_deinit) struct json_stream stream;
    static int64_t want[50000];
    int64_t got;

    for (size_t i = 0; i < ARRAY_LEN(want); i++) {
        want[i] = (int64_t)random_below(&random, (size_t)1 << random_below(&random, 64)) * (i % 7 ? 1 : -1);
        buffer_printf(&text, "%c%s%lld", i ? ',' : '[', i % 5 ? "" : "\n  ", (long long)want[i]);
    }
    buffer_append_byte(&text, ']');
    json_stream_init(&stream, NULL, buffer_slice(&text));
    json_stream_enter(&stream, '[');
    for (size_t i = 0; i < ARRAY_LEN(want); i++) {
        assert_true(json_stream_next(&stream) && json_stream_integer(&stream, &got));
        assert_int_equal(got, want[i]);
    }
    assert_false(json_stream_next(&stream) || stream.fault);
    assert_int_equal(stream.line, 1 + ARRAY_LEN(want) / 5);
}

/* Reads an array, and compares its strings with those of Jansson's, if there is one. */
static bool read_array(struct slice text, const json_t *array)
{
    CLEANUP(json_stream_deinit) struct json_stream stream;

    json_stream_init(&stream, NULL, text);
    json_stream_enter(&stream, '[');
    for (size_t i = 0; json_stream_next(&stream); i++) {
        const json_t *want = json_array_get(array, i);

        if (json_is_string(want))
            assert_true(slice_equal(json_stream_string(&stream),
                                    (struct slice){ json_string_value(want), json_string_length(want) }));
        else
            json_stream_skip(&stream);
    }
    return !stream.fault && !json_stream_ahead(&stream, 1).len;
}

static void changed_text_is_valid_exactly_if_jansson_finds_it_so(void **state)
{
    static const char clean[] =
        "[\"a long string with \\\"\\\\\\/\\b\\f\\n\\r\\t\\u00e9\\u0000\", 0, -10.25, 1234567,\r\n"
        "\t{\"a\": [true, false, null, {}], \"b\" :{\"\":[[], 1e-2]}},\"\"]";
    static const char bytes[] = "\"\\[]{},: \n01-+.eun/\x01";
    struct random random = { 2 };
    size_t valid = 0;

    for (int round = 0; round < 30000; round++) {
        char text[sizeof(clean)];
        json_error_t error;

        memcpy(text, clean, sizeof(clean));
        for (size_t changes = round % 3; changes; changes--)
            text[1 + random_below(&random, sizeof(clean) - 2)] =
                bytes[random_below(&random, sizeof(bytes) - 1)];

        json_t *array = json_loads(text, JSON_ALLOW_NUL, &error);
        if ((array || json_error_code(&error) != json_error_numeric_overflow) &&
            read_array(slice_from_string(text), array) != (array != NULL))
            fail_msg("%s", text);
        valid += array != NULL;
        json_decref(array);
    }
    assert_in_range(valid, 11000, 20000);
}

static void surrogates_pair_up_across_the_end_of_a_window(void **state)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };
    CLEANUP(buffer_deinit) struct buffer want = { 0 };
    CLEANUP(json_stream_deinit) struct json_stream stream;

    buffer_append_byte(&text, '"');
    for (int i = 0; i < 30000; i++) {
        buffer_append_string(&text, "\\uD83D\\ud83d\\udd25\\udd25x");
        buffer_append_string(&want, "\ufffd\U0001f525\ufffdx");
    }
    buffer_append_byte(&text, '"');
    json_stream_init(&stream, NULL, buffer_slice(&text));
    assert_true(slice_equal(json_stream_string(&stream), buffer_slice(&want)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_are_scaled_in_decimal),
        cmocka_unit_test(integers_of_every_length_are_read),
        cmocka_unit_test(changed_text_is_valid_exactly_if_jansson_finds_it_so),
        cmocka_unit_test(surrogates_pair_up_across_the_end_of_a_window),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
