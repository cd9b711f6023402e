#include "base/scan.h"

#include "base/memory.h"
#include "support/random.h"
#include "support/testing.h"

static void indented_run_ends_before_the_first_other_line(void **state)
{
    assert_int_equal(scanner_portable.indented_run(SLICE("\ta\n\tb\n\nc\n"), '\t'), 6);
    assert_int_equal(scanner_portable.indented_run(SLICE("\ta\n b\n"), '\t'), 3);
    assert_int_equal(scanner_portable.indented_run(SLICE(" a\n b"), ' '), 5);
}

static void common_suffix_counts_backwards(void **state)
{
    struct slice a = SLICE("xa long shared ending"), b = SLICE("ya long shared ending");

    assert_int_equal(scanner_portable.common_suffix(slice_end(a), slice_end(b), a.len), a.len - 1);
    assert_int_equal(scanner_portable.common_suffix(slice_end(a), slice_end(b), 9), 9);
}

static void vector_code_equals_the_portable_twin(void **state)
{
    const struct scanner *vector = scanner_fastest();
    struct random random = { 1 };

    if (vector == &scanner_portable)
        skip();
    for (int round = 0; round < 20000; round++) {
        /* Of the exact size, so that the sanitizer sees a read too far. */
        size_t len = 1 + random_below(&random, 300);
        char *a = memory_zeroed(len, 1), *b = memory_zeroed(len, 1);

        for (size_t i = 0; i < len; i++) {
            bool is_indent = i && a[i - 1] == '\n' && random_below(&random, 8);

            a[i] = b[i] = (char)(is_indent ? '\t' : random_below(&random, 12) ? 'x' : '\n');
        }
        b[random_below(&random, len)] = 'x';
        assert_int_equal(vector->indented_run((struct slice){ a, len }, '\t'),
                         scanner_portable.indented_run((struct slice){ a, len }, '\t'));
        assert_int_equal(vector->common_suffix(a + len, b + len, len),
                         scanner_portable.common_suffix(a + len, b + len, len));
        free(a);
        free(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indented_run_ends_before_the_first_other_line),
        cmocka_unit_test(common_suffix_counts_backwards),
        cmocka_unit_test(vector_code_equals_the_portable_twin),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
