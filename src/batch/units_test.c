#include "batch/units.h"

#include "support/testing.h"

static void each_known_unit_is_recorded_once(void **state)
{
    CLEANUP(buffer_deinit) struct buffer units = { 0 };

    units_record(&units, SLICE("ab"), (struct unit_set){ UNIT_OF_SAMPLES });
    units_record(&units, SLICE("c"), (struct unit_set){ 0 });
    units_record(&units, SLICE("b"), (struct unit_set){ UNIT_OF_SAMPLES, { UNIT_EVENTS, SLICE("x=y z") } });
    assert_slice_equal(buffer_slice(&units), "ab=samples b=samples b=x%3Dy%20z ");
}

static void add(struct entry_list *list, const char *path, const char *group, const char *units,
                enum entry_status status)
{
    static const struct part part;

    vector_push(&list->entries,
                (struct entry){ path, .group = group, .units = units, .status = status, .parts = &part });
}

static void an_output_gets_one_warning_however_many_units_it_has(void **state)
{
    CLEANUP(entry_list_deinit) struct entry_list list = { 0 };
    output_unit_vector units = { 0 };
    string_vector warnings = { 0 };

    add(&list, "1", "a/", "e=x%20y f=bytes ", ENTRY_OK);
    add(&list, "2", "b/", "e=samples ", ENTRY_OK);
    add(&list, "3", "b/", "e=bytes ", ENTRY_SKIPPED);
    add(&list, "4", "a/", "e=x%20y ", ENTRY_OK);
    add(&list, "5", "a/", "e=samples ", ENTRY_PARTIAL);
    add(&list, "6", "a/", "e=bytes ", ENTRY_OK);
    units_by_output(&list, &units);
    units_find_mixed(&list, &units, &warnings);
    assert_int_equal(units.len, 5);
    assert_int_equal(warnings.len, 1);
    assert_non_null(strstr(warnings.items[0], "'a/e.folded'"));
    assert_non_null(strstr(warnings.items[0], "x y (as in '1') and samples (as in '5')"));
    vector_deinit(&units);
    vector_deinit(&warnings);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_known_unit_is_recorded_once),
        cmocka_unit_test(an_output_gets_one_warning_however_many_units_it_has),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
