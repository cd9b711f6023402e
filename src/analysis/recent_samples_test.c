#include "analysis/recent_samples.h"

#include <stdio.h>

#include "support/small_profile.h"

#define LENGTH 100

static void memory_follows_the_window_although_every_stack_is_new(void **state)
{
    CLEANUP(small_profile_deinit) struct profile chunk = small_profile();
    CLEANUP(recent_samples_deinit) struct recent_samples recent;
    CLEANUP(profile_deinit) struct profile copy;
    char stack[64];

    recent_samples_init(&recent, LENGTH);
    for (unsigned time = 0; time < 100000; time++) {
        snprintf(stack, sizeof(stack), "event;f%u;f%u", time / 300, time % 300);

        struct timed_sample sample = { time, .weight = 3, .node = small_stack(&chunk, stack) };
        recent_samples_add(&recent, &chunk.tree, &sample, 1, &chunk.events);
        stack_tree_clear(&chunk.tree);
        assert_in_range(recent.samples.len + recent.tree.nodes.len, 1, 1 << 16);
    }
    profile_init(&copy, chunk.names);
    recent_samples_copy(&recent, &copy);
    assert_int_equal(profile_total(&copy).samples, LENGTH);
    assert_int_equal(small_weight(&copy, "event;f333;f0"), 3);
    assert_int_equal(small_weight(&copy, "event;f332;f299"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(
        memory_follows_the_window_although_every_stack_is_new) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
