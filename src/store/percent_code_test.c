#include "store/percent_code.h"

#include "support/testing.h"

static void only_unsafe_bytes_are_encoded(void **state)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    percent_encode(&text, SLICE(".a.Z_9-/ %\t\xff"));
    assert_slice_equal(buffer_slice(&text), "%2Ea.Z_9-%2F%20%25%09%FF");
}

static void any_two_bytes_come_back(void **state)
{
    CLEANUP(buffer_deinit) struct buffer encoded = { 0 };
    CLEANUP(buffer_deinit) struct buffer decoded = { 0 };

    for (unsigned pair = 0; pair <= UINT16_MAX; pair++) {
        struct slice name = { (char[]){ (char)(pair >> 8), (char)pair }, 2 };

        encoded.len = decoded.len = 0;
        percent_encode(&encoded, name);
        assert_true(percent_is_encoded(buffer_slice(&encoded)));
        percent_decode(&decoded, buffer_slice(&encoded));
        assert_true(slice_equal(buffer_slice(&decoded), name));
    }
}

static void a_cut_code_stays_as_it_is(void **state)
{
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    percent_decode(&text, SLICE("%41%4"));
    assert_slice_equal(buffer_slice(&text), "A%4");
}

static void what_is_no_plain_file_name_is_not_encoded(void **state)
{
    assert_false(percent_is_encoded(SLICE("")));
    assert_false(percent_is_encoded(SLICE("..")));
    assert_false(percent_is_encoded(SLICE("a/b")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_unsafe_bytes_are_encoded),
        cmocka_unit_test(any_two_bytes_come_back),
        cmocka_unit_test(a_cut_code_stays_as_it_is),
        cmocka_unit_test(what_is_no_plain_file_name_is_not_encoded),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
