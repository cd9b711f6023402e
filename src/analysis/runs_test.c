#include "analysis/runs.h"

#include "support/small_profile.h"

static void a_long_pause_ends_a_run(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    CLEANUP(run_reports_deinit) run_report_vector reports = { 0 };
    const uint64_t times[] = { 100, 110, 120, 145, 171, 181, 191 };

    for (size_t i = 0; i < ARRAY_LEN(times); i++)
        small_record(&profile, "f", 7, (struct timed_sample){ times[i], .cpu = 2 });
    assert_null(runs_find(&profile, &(struct run_options){ 0 }, &(regex_vector){ 0 }, &reports));
    assert_int_equal(reports.items[0].interval, 10);
    assert_int_equal(reports.items[0].runs.len, 1);
    assert_int_equal(reports.items[0].runs.items[0].duration, 55);
    assert_int_equal(reports.items[0].runs.items[0].cpu, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_long_pause_ends_a_run) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
