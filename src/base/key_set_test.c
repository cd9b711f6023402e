#include "base/key_set.h"

#include "base/buffer.h"
#include "support/testing.h"

static void keys_keep_their_numbers_through_growing_and_trimming(void **state)
{
    CLEANUP(key_set_deinit) struct key_set set = { 0 };
    CLEANUP(buffer_deinit) struct buffer key = { 0 };

    for (int round = 0; round < 2; round++) {
        assert_int_equal(key_set_intern(&set, SLICE("")), 0);
        for (uint32_t number = 1; number < 5000; number++) {
            key.len = 0;
            buffer_append_number(&key, number);
            assert_int_equal(key_set_intern(&set, buffer_slice(&key)), number);
        }
        key_set_trim(&set);
    }
    assert_slice_equal(key_set_get(&set, 0), "");
    assert_slice_equal(key_set_get(&set, 4999), "4999");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        keys_keep_their_numbers_through_growing_and_trimming) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
