#include "profile/weight_unit.h"

#include "support/testing.h"

static void only_known_units_can_be_mixed(void **state)
{
    struct unit_set set = { 0 };

    unit_set_add(&set, (struct weight_unit){ UNIT_NANOSECONDS, SLICE("cpu") });
    unit_set_add(&set, (struct weight_unit){ UNIT_UNKNOWN });
    assert_false(unit_set_is_mixed(&set));
    unit_set_add(&set, UNIT_OF_SAMPLES);
    assert_slice_equal(set.first.name, "samples");
    assert_slice_equal(set.second.name, "cpu");
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(only_known_units_can_be_mixed) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
