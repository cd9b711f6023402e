#include "analysis/rewrite.h"

#include "support/small_profile.h"

static void renamed_stacks_are_summed(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();

    small_add(&profile, "event;m;f.isra.0;f", 3);
    small_add(&profile, "event;m;f.cold", 4);
    assert_null(
        rewrite_profile(&profile, &(struct rewrite_options){ .strips_ids = true, .folds_recursion = true }));
    assert_int_equal(small_weight(&profile, "event;m;f"), 7);
    assert_int_equal(profile.tree.tallies.len, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(renamed_stacks_are_summed) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
