#include "profile/remarks.h"

#include "support/testing.h"

static void notes_of_one_kind_share_a_line(void **state)
{
    static const struct note_kind kind = { "skipped ", " here", SEVERITY_WARNING };
    CLEANUP(outcome_deinit) struct outcome outcome = { 0 };
    CLEANUP(remarks_deinit) remark_vector remarks = { 0 };

    outcome_note(&outcome, &kind, "lines", 2);
    outcome_note(&outcome, &kind, "stacks", 5);
    remarks_add_notes(&remarks, &outcome);
    assert_int_equal(remarks.len, 1);
    assert_string_equal(remarks.items[0].text, "skipped 5 stacks, 2 lines here");
    assert_int_equal(remarks_worst(&remarks), SEVERITY_WARNING);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(notes_of_one_kind_share_a_line) };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
