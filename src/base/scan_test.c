#include "base/scan.h"

#include "support/scan_twins.h"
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

static void line_ends_are_listed_in_order(void **state)
{
    uint32_t ends[7 + SCAN_SPARE_ENDS];

    assert_int_equal(scanner_portable.line_ends(SLICE("\nab\n\ncd"), ends), 3);
    assert_memory_equal(ends, ((uint32_t[]){ 0, 3, 4 }), 3 * sizeof(*ends));
}

static void vector_code_equals_the_portable_twin(void **state)
{
    if (scanner_fastest() == &scanner_portable)
        skip();

    const char *fault = scan_twins_compare(scanner_fastest());
    assert_string_equal(fault ? fault : "", "");
}

static void lanes_equal_bytes(void **state)
{
    const char *fault = scan_twins_compare_lanes();

    assert_string_equal(fault ? fault : "", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indented_run_ends_before_the_first_other_line),
        cmocka_unit_test(common_suffix_counts_backwards),
        cmocka_unit_test(line_ends_are_listed_in_order),
        cmocka_unit_test(vector_code_equals_the_portable_twin),
        cmocka_unit_test(lanes_equal_bytes),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
