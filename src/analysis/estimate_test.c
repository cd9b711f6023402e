#include "analysis/estimate.h"

#include <math.h>

#include "analysis/moderation.h"
#include "analysis/multiplicity.h"
#include "support/random.h"
#include "support/testing.h"

#define assert_close(got, want) assert_true(fabs((got) - (want)) <= 1e-7 * fabs((double)(want)))

static double random_normal(struct random *random)
{
    return student_critical(((double)random_below(random, 1000000) + 0.5) / 1000000, INFINITY);
}

static void critical_values_match_closed_forms(void **state)
{
    for (int digits = 1; digits < 12; digits++) {
        double tail = pow(10, -digits);

        assert_close(student_critical(tail, 1), 1 / tan(M_PI * tail));
        assert_close(student_critical(tail, 2), (1 - 2 * tail) / sqrt(2 * tail * (1 - tail)));
    }
    assert_close(student_critical(0.025, INFINITY), 1.959963985);
    assert_close(student_critical(0.975, 8), -2.306004135);
}

static void critical_values_invert_the_tail(void **state)
{
    static const double freedoms[] = { 1, 2.5, 4, 8, 33, 1000, 1e5, 1e7, INFINITY };
    static const double tails[] = { 0.9, 0.4999, 0.3, 0.05, 1e-3, 1e-8, 1e-20 };

    for (size_t i = 0; i < ARRAY_LEN(freedoms); i++) {
        for (size_t j = 0; j < ARRAY_LEN(tails); j++)
            assert_close(student_tail(student_critical(tails[j], freedoms[i]), freedoms[i]), tails[j]);
    }
}

static void gamma_derivatives_match_known_values(void **state)
{
    assert_close(digamma(1), -0.5772156649);
    assert_close(trigamma(1), M_PI * M_PI / 6);
    assert_close(trigamma_inverse(M_PI * M_PI / 2), 0.5);
}

static void missing_values_count_as_zeros(void **state)
{
    struct moments first = { 0 }, second = { 0 };

    moments_add(&first, 3);
    moments_add(&first, 6);
    moments_fill(&first, 3);
    moments_fill(&second, 3);

    struct estimate estimate = estimate_difference(first, second, spread_within(first, second));
    assert_close(estimate.value, -3);
    assert_close(estimate.error, sqrt(3));
    assert_close(estimate.freedom, 4);
}

/* Functions with true variances of `mean * exp(unlikeness * z)`, each measured with four degrees. */
static struct spread moderated(double unlikeness, struct spread own)
{
    struct random random = { 1 };
    struct variance_point points[200];
    CLEANUP(moderation_deinit) struct moderation moderation;

    for (size_t i = 0; i < ARRAY_LEN(points); i++) {
        struct moments values = { 0 };
        double mean = 100 + (double)i;

        for (int j = 0; j < 5; j++)
            moments_add(&values, random_normal(&random));
        points[i] = (struct variance_point){ mean, mean * exp(unlikeness * random_normal(&random)) *
                                                       values.squares / 4 };
    }
    moderation_init(&moderation, points, ARRAY_LEN(points), 4);
    return moderation_apply(&moderation, 200, own);
}

static void like_functions_lend_their_variance(void **state)
{
    struct spread low = moderated(0, (struct spread){ 10, 4 });

    assert_in_range(low.variance, 100, 250);
    assert_in_range(low.freedom, 8, 28);
    assert_in_range(moderated(3, (struct spread){ 10, 4 }).freedom, 4, 5);
    assert_true(moderated(0, (struct spread){ 9000, 4 }).variance > 4000);
}

static void the_parts_of_a_family_add_up_to_one(void **state)
{
    struct test_family family = { 0 };
    double sum = 0;

    for (int i = 2; i < 1000; i++)
        test_family_add(&family, 1.0 / i / 7);
    for (int i = 2; i < 1000; i++)
        sum += test_family_part(&family, 1.0 / i / 7);
    assert_close(sum, 1);
    assert_true(test_family_part(&family, 0.01) > 0.01);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_match_closed_forms),
        cmocka_unit_test(critical_values_invert_the_tail),
        cmocka_unit_test(gamma_derivatives_match_known_values),
        cmocka_unit_test(missing_values_count_as_zeros),
        cmocka_unit_test(like_functions_lend_their_variance),
        cmocka_unit_test(the_parts_of_a_family_add_up_to_one),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
