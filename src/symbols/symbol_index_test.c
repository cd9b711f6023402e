/* Looks up functions in this test program itself, and so covers the line index too. */
#include "support/testing.h"
#include "symbols/line_index.h"
#include "symbols/symbol_index.h"

int put_int(void) __asm__("_ZN2ns3putEi");
int put_long(void) __asm__("_ZN2ns3putEl");

/* Each is on one line, which it returns. */
/* clang-format off */
int put_int(void) { return __LINE__; }
int put_long(void) { return __LINE__; }
/* clang-format on */

static struct elf_file *program;
static struct symbol_index symbols;

static const struct symbol *find(const char *name, const struct symbol *after)
{
    return symbol_index_find(&symbols, slice_from_string(name), after);
}

static void overloads_share_their_demangled_name(void **state)
{
    const struct symbol *one = find("_ZN2ns3putEi", NULL), *other = find("_ZN2ns3putEl", NULL);
    const struct symbol *first = find("ns::put", NULL), *second = find("ns::put", first);

    assert_true(one && other && first && second);
    assert_int_equal(other->start - one->start, (uintptr_t)put_long - (uintptr_t)put_int);
    assert_int_equal(MIN_OF(first->start, second->start), MIN_OF(one->start, other->start));
    assert_int_equal(MAX_OF(first->start, second->start), MAX_OF(one->start, other->start));
    assert_null(find("ns::put", second));
}

static void a_version_after_the_name_is_ignored(void **state)
{
    assert_non_null(find("main", NULL));
    assert_ptr_equal(find("main@@V_1", NULL), find("main", NULL));
    assert_null(find("main@plt", NULL));
}

static void variables_and_imported_functions_are_left_out(void **state)
{
    assert_null(find("program", NULL));
    assert_null(find("elf_begin", NULL));
}

static void an_address_gives_its_file_and_line(void **state)
{
    struct debug_paths paths = { 0 };
    struct file_fault fault = { 0 };
    struct line_index *lines =
        line_index_create((struct dwarf_files){ &paths, "/proc/self/exe", program, program }, &fault);
    place_vector places = { 0 };

    assert_non_null(lines);
    line_index_find(lines, find("_ZN2ns3putEi", NULL)->start, false, &places, &fault);
    assert_int_equal(places.len, 1);
    assert_int_equal(places.items[0].line, put_int());
    assert_slice_equal(slice_base_name(slice_from_string(places.items[0].file)), "symbol_index_test.c");
    line_index_find(lines, find("_ZN2ns3putEl", NULL)->start, true, &places, &fault);
    assert_int_equal(places.len, 1);
    assert_int_equal(places.items[0].line, put_long());
    line_index_find(lines, UINT64_MAX - 1, true, &places, &fault);
    assert_int_equal(places.len, 0);
    assert_null(fault.path);
    vector_deinit(&places);
    line_index_destroy(lines);
}

int main(int count, char **words)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overloads_share_their_demangled_name),
        cmocka_unit_test(a_version_after_the_name_is_ignored),
        cmocka_unit_test(variables_and_imported_functions_are_left_out),
        cmocka_unit_test(an_address_gives_its_file_and_line),
    };

    program = elf_file_open(words[0]);
    assert_non_null(program);
    symbol_index_add(&symbols, program);

    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    symbol_index_deinit(&symbols);
    elf_file_close(program);
    return failures;
}
