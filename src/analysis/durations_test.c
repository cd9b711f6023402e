#include "analysis/durations.h"

#include "support/small_profile.h"

static void a_thread_weighs_the_growth_of_its_cpu_time(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    uint64_t unknown;

    small_record(&profile, "a", 7, (struct timed_sample){ .weight = 100, .kind = SAMPLE_CPU_TIME });
    small_record(&profile, "b", 8, (struct timed_sample){ .weight = 500, .kind = SAMPLE_CPU_TIME });
    small_record(&profile, "c", 7, (struct timed_sample){ .weight = 130, .kind = SAMPLE_CPU_TIME });
    assert_null(durations_weigh_cpu_times(&profile, &unknown));
    assert_int_equal(unknown, 2);
    assert_int_equal(small_weight(&profile, "c"), 30);
    assert_int_equal(profile_total(&profile).weight, 30);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_thread_weighs_the_growth_of_its_cpu_time) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
