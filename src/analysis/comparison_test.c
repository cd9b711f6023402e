#include "analysis/comparison.h"

#include "support/small_profile.h"

static void both_sides_are_kept_ranked_and_scaled(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    CLEANUP(small_profile_deinit) struct profile before = small_profile();
    CLEANUP(comparison_deinit) struct comparison comparison;
    change_vector changes = { 0 };

    small_add(&before, "m;gone", 1);
    small_add(&before, "m;f", 3);
    small_add(&profile, "m;f", 10);
    assert_true(comparison_init(&comparison, &before, &profile));
    comparison_rank(&comparison, &changes);
    assert_int_equal(changes.len, 3);
    assert_slice_equal(name_table_get(profile.names, changes.items[0].name), "f");
    assert_int_equal(changes.items[0].own.before, 75);
    assert_int_equal(changes.items[0].own.after, 100);
    comparison_normalize(&comparison);
    assert_int_equal(comparison.befores[small_stack(&profile, "m;gone")], 2);
    assert_int_equal(comparison.total_before, 9);
    vector_deinit(&changes);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(both_sides_are_kept_ranked_and_scaled) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
