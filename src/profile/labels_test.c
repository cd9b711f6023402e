#include "profile/labels.h"

#include "support/small_profile.h"

static void the_last_value_of_a_key_counts(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    uint32_t key = name_table_intern(profile.names, SLICE("key")),
             first = name_table_intern(profile.names, SLICE("first")),
             last = name_table_intern(profile.names, SLICE("last"));
    uint32_t one = labels_add(profile.names, 0, key, first);

    assert_int_equal(labels_find(profile.names, labels_add(profile.names, one, key, last), key), last);
    assert_int_equal(labels_find(profile.names, one, key), first);
    assert_int_equal(labels_find(profile.names, one, last), NAME_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(the_last_value_of_a_key_counts) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
