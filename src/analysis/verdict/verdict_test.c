#include "analysis/verdict/verdict.h"

#include <math.h>

#include "support/random.h"
#include "support/small_profile.h"

#define FUNCTION_COUNT 30

static void a_recursive_stack_counts_once(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    CLEANUP(repetition_deinit) struct repetition repetition;

    small_add(&profile, "f;g;f;g", 5);
    small_add(&profile, "f;g;f", 2);
    small_add(&profile, "g", 1);
    repetition_init(&repetition, &profile);
    assert_int_equal(repetition.total.weight, 8);
    assert_int_equal(repetition.functions.len, 2);
    vector_for_each (function, &repetition.functions) {
        bool is_f = slice_is(name_table_get(profile.names, function->name), "f");

        assert_int_equal(function->own.weight, is_f ? 2 : 6);
        assert_int_equal(function->total.weight, is_f ? 7 : 8);
        assert_int_equal(function->total.samples, is_f ? 2 : 3);
    }
    assert_int_equal(repetition.calls.len, 4);
    vector_for_each (call, &repetition.calls)
        assert_true(call->weight == 7 || (call->caller == NO_CALLER && call->weight == 1));
}

/* A capture of any length, with no calls, in which function 0 has `extra` more chances than the others. */
static void add_capture(struct repetitions *side, const uint32_t *names, size_t extra, struct random *random)
{
    uint64_t counts[FUNCTION_COUNT] = { 0 }, samples = 20 + random_below(random, 200);
    struct repetition repetition = { { samples, samples } };

    while (samples--) {
        size_t drawn = random_below(random, FUNCTION_COUNT + extra);

        counts[drawn < FUNCTION_COUNT ? drawn : 0]++;
    }
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        struct amount amount = { counts[i], counts[i] };

        if (counts[i])
            vector_push(&repetition.functions, (struct function_amounts){ names[i], amount, amount });
    }
    repetitions_add(side, &repetition);
}

static void shares_are_judged_over_thousands_of_small_captures(void **state)
{
    CLEANUP(small_profile_deinit) struct profile profile = small_profile();
    CLEANUP(verdict_deinit) struct verdict verdict;
    struct repetitions sides[SIDE_COUNT] = { 0 };
    struct random random = { 1 };
    uint32_t names[FUNCTION_COUNT];

    for (size_t i = 0; i < FUNCTION_COUNT; i++)
        names[i] = name_table_intern(profile.names, (struct slice){ (char[]){ (char)('A' + i) }, 1 });
    for (size_t i = 0; i < 3000; i++)
        add_capture(&sides[i >= 2900], names, i >= 2900, &random);
    verdict_init(&verdict, sides, profile.names,
                 &(struct verdict_options){ 99, 1, INFINITY, .judges_shares = true, .counts_samples = true });
    assert_int_equal(verdict.conclusion, CONCLUSION_SLOWER);
    assert_int_equal(verdict.functions.items[0].name, names[0]);

    const struct change *own = &verdict.functions.items[0].own;
    assert_true(own->low > 0 && own->low < 200.0 / 31 - 100.0 / 30 && own->high > 200.0 / 31 - 100.0 / 30);
    assert_false(verdict.functions.items[1].own.is_found);
    repetitions_deinit(&sides[SIDE_BEFORE]);
    repetitions_deinit(&sides[SIDE_AFTER]);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(a_recursive_stack_counts_once),
                                        cmocka_unit_test(
                                            shares_are_judged_over_thousands_of_small_captures) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
