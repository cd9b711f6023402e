#include "analysis/ranking.h"

#include "support/small_profile.h"

static void recursion_counts_once_among_children(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    CLEANUP(ranking_deinit) struct ranking ranking;
    struct rank_options options = { { { RANK_SYMBOL }, 1 }, .has_children = true, .percent_limit = 30 };

    small_add(&profile, "m;f;f", 6);
    small_add(&profile, "m;f;g", 2);
    small_add(&profile, "m", 2);
    ranking_init(&ranking, &profile, &options, NULL);
    assert_int_equal(ranking.rows.len, 2);
    assert_int_equal(ranking_weight(&ranking, ranking.rows.items[0]), 10);
    assert_slice_equal(ranking_cell(&ranking, ranking.rows.items[1], 0), "f");
    assert_int_equal(ranking_weight(&ranking, ranking.rows.items[1]), 8);
    assert_int_equal(ranking.sums.items[ranking.rows.items[1]].weight, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(recursion_counts_once_among_children) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
