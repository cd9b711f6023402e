#include "store/journal.h"

#include <unistd.h>

#include "base/descriptor.h"
#include "support/testing.h"

static const struct entry full = {
    .path = "in/a\tb\n%41",
    .base_len = 3,
    .size = 10,
    .time = UINT64_MAX,
    .id = "0123abcd",
    .status = ENTRY_PARTIAL,
    .format = "some",
    .message = "line 1: \xff",
    .units = "a%3Ab=samples ",
    .event = ENTRY_EVENT_WANTED,
    .samples = 7,
    .parts = &(struct part){ .size = 58 },
    .is_lasting = true,
};

static void read_text(struct entry_list *list, struct slice text)
{
    char path[] = "/tmp/foldstack-journal-XXXXXX";
    CLEANUP(descriptor_close) int file = mkstemp(path);

    assert_true(descriptor_write(file, text));
    assert_null(journal_read(list, "/", path));
    unlink(path);
}

static void an_entry_comes_back_with_or_without_the_optional_columns(void **state)
{
    for (int columns = 0; columns < 4; columns++) {
        CLEANUP(entry_list_deinit) struct entry_list list = { 0 };
        CLEANUP(buffer_deinit) struct buffer text = { 0 };
        struct entry want = full;

        want.event = columns & 1 ? full.event : ENTRY_EVENT_NONE;
        want.units = columns & 2 ? full.units : "";
        journal_append(&text, &want);
        read_text(&list, buffer_slice(&text));
        assert_int_equal(list.entries.len, 1);

        const struct entry *got = list.entries.items;
        assert_string_equal(got->path, want.path);
        assert_string_equal(got->id, want.id);
        assert_string_equal(got->format, want.format);
        assert_string_equal(got->message, want.message);
        assert_string_equal(got->units, want.units);
        assert_true(got->base_len == want.base_len && got->size == want.size && got->time == want.time);
        assert_true(got->status == want.status && got->event == want.event && got->is_lasting);
        assert_true(got->samples == want.samples && got->parts->size == want.parts->size);
    }
}

static void a_line_of_the_first_release_is_written_as_it_was(void **state)
{
    static const char line[] =
        "archive%2Fmon%2Fweb1%2Fperf.txt\t66efd4645f9c579a0e79581b44ad78c9\tok\tperf\t\t8\t301\t"
        "1700000000000000000\t2\t58\t1\t7807993977484286913\n";
    CLEANUP(entry_list_deinit) struct entry_list list = { 0 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    read_text(&list, slice_from_string(line));
    assert_int_equal(list.entries.len, 1);
    journal_append(&text, list.entries.items);
    assert_slice_equal(buffer_slice(&text), line);
}

static void a_line_that_is_cut_anywhere_costs_only_itself(void **state)
{
    CLEANUP(entry_list_deinit) struct entry_list list = { 0 };
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(buffer_deinit) struct buffer text = { 0 };

    journal_append(&line, &full);
    for (size_t len = 0; len < line.len - 1; len++)
        buffer_printf(&text, "%.*s\n%.*s", (int)len, line.data, (int)line.len, line.data);
    read_text(&list, buffer_slice(&text));
    assert_int_equal(list.entries.len, line.len - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_comes_back_with_or_without_the_optional_columns),
        cmocka_unit_test(a_line_of_the_first_release_is_written_as_it_was),
        cmocka_unit_test(a_line_that_is_cut_anywhere_costs_only_itself),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
