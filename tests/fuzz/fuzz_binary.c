/* The parts of an ELF file that foldstack decodes itself: stubs, unwinding rules, MiniDebugInfo, and the
 * index of a .dwp file.
 */
#include "fuzz/target.h"
#include "symbols/dwarf_package.h"
#include "symbols/mini_debug.h"
#include "symbols/plt_stubs.h"
#include "symbols/unwinder.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice bytes = { (const char *)data, size };
    CLEANUP(address_table_deinit) struct address_table table = { 0 };
    CLEANUP(file_fault_deinit) struct file_fault fault = { 0 };
    struct elf_file *file = elf_file_from_bytes(bytes, "input");
    uint64_t address;

    if (!file) {
        dwarf_package_find(bytes, 5, 3);
        return 0;
    }

    struct elf_file *mini = mini_debug_open(file, &fault);
    address_table_load_elf(&table, file);
    if (mini)
        address_table_load_elf(&table, mini);
    plt_stubs_add(&table, file, file);
    elf_file_place_mapping(file, 4096, 4096, &address);

    struct short_rules rules = short_rules_of(file);
    vector_for_each (symbol, &table.symbols)
        short_rules_find(&rules, &unwind_x86_64, symbol->start + symbol->size - 1);
    for (size_t i = 1; i < table.symbols.len; i++) {
        if (table.symbols.items[i - 1].start >= table.symbols.items[i].start)
            abort();
    }
    elf_file_close(mini);
    elf_file_close(file);
    return 0;
}
