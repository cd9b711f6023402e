#include <inttypes.h>

#include "support/memory_file.h"
#include "support/random.h"
#include "symbols/address_table.h"
#include "symbols/kernel_symbols.h"

static void assert_name_at(const struct address_table *table, uint64_t address, const char *want)
{
    const struct address_symbol *symbol = address_table_find(table, address);

    assert_string_equal(symbol ? symbol->name : "none", want);
}

static void a_binary_has_the_symbols_that_nm_lists(void **state)
{
    CLEANUP(address_table_deinit) struct address_table table = { 0 };
    struct elf_file *file = elf_file_open("corpora/perf-data/root/srv/demo/forks");

    assert_non_null(file);
    address_table_load_elf(&table, file);
    assert_name_at(&table, 0x400fff, "none");
    assert_name_at(&table, 0x401010, "spin");
    assert_name_at(&table, 0x401051, "spin");
    assert_name_at(&table, 0x401052, "none");
    assert_name_at(&table, 0x401060, "walk");
    elf_file_close(file);
}

static void a_symbol_inside_another_hides_only_its_own_bytes(void **state)
{
    CLEANUP(address_table_deinit) struct address_table table = { 0 };

    assert_true(address_table_load_jit_map(&table, memory_file(SLICE("1010 8 JS:*inner a.js:1\nnoise\n"
                                                                     "0x1000 0x100 outer\n1020 0 empty\n"))));
    assert_name_at(&table, 0x100f, "outer");
    assert_name_at(&table, 0x1017, "JS:*inner a.js:1");
    assert_name_at(&table, 0x1020, "outer");
    assert_name_at(&table, 0x1100, "none");
}

static void a_jit_map_in_any_order_gives_each_address_its_newest_symbol(void **state)
{
    enum {
        COUNT = 500,
        SIZE = 16
    };
    static const uint64_t masks[] = { 0xf00, 0xff00ff00, 0xffffffffffffff00 };

    for (uint64_t seed = 0; seed < 9; seed++) {
        CLEANUP(address_table_deinit) struct address_table table = { 0 };
        CLEANUP(buffer_deinit) struct buffer text = { 0 };
        struct random random = { seed };
        uint64_t starts[COUNT];

        for (size_t i = 0; i < COUNT; i++) {
            starts[i] = random_below(&random, SIZE_MAX) & masks[seed % ARRAY_LEN(masks)];
            buffer_printf(&text, "%" PRIx64 " %x %zu\n", starts[i], SIZE, i);
        }
        assert_true(address_table_load_jit_map(&table, memory_file(buffer_slice(&text))));
        for (size_t i = 0; i < COUNT; i++) {
            size_t newest = COUNT - 1;
            char want[24];

            while (starts[newest] != starts[i])
                newest--;
            snprintf(want, sizeof(want), "%zu", newest);
            assert_name_at(&table, starts[i] + random_below(&random, SIZE), want);
            assert_name_at(&table, starts[i] + SIZE, "none");
        }
    }
}

static bool load_kallsyms(struct address_table *table, const char *path, uint64_t text_address)
{
    bool has_moved;

    return kernel_symbols_load(table, &(struct debug_paths){ .kallsyms = path }, SLICE(""), ORIGIN_UNKNOWN,
                               (struct kernel_layout){ "_text", text_address }, &has_moved);
}

static void the_kernel_moves_to_its_recorded_place_and_modules_stay(void **state)
{
    CLEANUP(address_table_deinit) struct address_table table = { 0 };
    const char *path = memory_file(SLICE("ffffffff81000000 T _text\n"
                                         "ffffffff81000100 T vfs_read\n"
                                         "ffffffff81000180 r constant\n"
                                         "ffffffff81000200 t vfs_write\n"
                                         "ffffffffc0000010 t xfs_read\t[xfs]\n"));

    assert_true(load_kallsyms(&table, path, 0xffffffff92000000));
    assert_name_at(&table, 0xffffffff81000100, "none");
    assert_name_at(&table, 0xffffffff920001ff, "vfs_read");
    assert_name_at(&table, 0xffffffff92000200, "vfs_write");
    assert_name_at(&table, 0xffffffffc0001fff, "xfs_read");
    assert_name_at(&table, 0xffffffffc0002000, "none");
}

static void kallsyms_whose_addresses_are_hidden_is_of_no_use(void **state)
{
    CLEANUP(address_table_deinit) struct address_table table = { 0 };

    assert_false(load_kallsyms(&table, memory_file(SLICE("0000000000000000 T _text\n")), 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_binary_has_the_symbols_that_nm_lists),
        cmocka_unit_test(a_symbol_inside_another_hides_only_its_own_bytes),
        cmocka_unit_test(a_jit_map_in_any_order_gives_each_address_its_newest_symbol),
        cmocka_unit_test(the_kernel_moves_to_its_recorded_place_and_modules_stay),
        cmocka_unit_test(kallsyms_whose_addresses_are_hidden_is_of_no_use),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
