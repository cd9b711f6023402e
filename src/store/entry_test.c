#include "store/entry.h"

#include "support/testing.h"

static void sorting_keeps_one_entry_of_each_path(void **state)
{
    CLEANUP(entry_list_deinit) struct entry_list list = { 0 };

    entry_list_add(&list, SLICE("in/d/b"), 5);
    entry_list_add(&list, SLICE("in/d/a"), 3);
    assert_null(entry_list_sort(&list));
    entry_list_add(&list, SLICE("in/d/b"), 3);
    assert_string_equal(entry_list_sort(&list), "in/d/b");
    assert_int_equal(list.entries.len, 2);
    assert_slice_equal(entry_relative_path(&list.entries.items[0]), "d/a");
    assert_slice_equal(entry_relative_path(&list.entries.items[1]), "d/b");
}

static void strict_accepts_notes_and_skipped_files(void **state)
{
    assert_false(entry_has_fault(&(struct entry){ .status = ENTRY_OK, .message = "" }));
    assert_false(entry_has_fault(&(struct entry){ .status = ENTRY_OK, .message = "note: no lines" }));
    assert_false(entry_has_fault(&(struct entry){ .status = ENTRY_SKIPPED, .message = "it is empty" }));
    assert_true(entry_has_fault(&(struct entry){ .status = ENTRY_OK, .message = "line 3: not understood" }));
    assert_true(entry_has_fault(&(struct entry){ .status = ENTRY_FAILED, .message = "it is cut" }));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sorting_keeps_one_entry_of_each_path),
        cmocka_unit_test(strict_accepts_notes_and_skipped_files),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
