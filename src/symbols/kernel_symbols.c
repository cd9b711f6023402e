#include "symbols/kernel_symbols.h"

#include <fcntl.h>

#include "base/descriptor.h"
#include "base/hash.h"
#include "symbols/shortage.h"
#include "symbols/text_file.h"

#define PAGE 4096

/* What reading a file has shown of its kernel. */
struct comparison {
    uint64_t shift;    /* of its anchor from the recorded one */
    bool has_same_end; /* perf ends the kernel at _etext or, in newer versions, at _edata */
};

uint32_t kernel_symbols_module_key(struct slice path)
{
    struct slice name = slice_base_name(path);
    uint64_t key = 0;

    slice_cut_prefix(&name, "[");
    /* The file nf-nat.ko.xz is the module [nf_nat]. */
    for (size_t i = 0; i < name.len && !is_one_of(name.data[i], ".]"); i++)
        key = key * 131 + (unsigned char)(name.data[i] == '-' ? '_' : name.data[i]);
    return (uint32_t)hash_number(key) | 1;
}

/* The file has some 100,000 lines, and with strtoull() this would be a third of a short recording's time. */
static uint64_t take_address(struct slice *line)
{
    uint64_t address = 0;
    size_t len = 0;

    for (; len < line->len && is_hex(line->data[len]); len++)
        address = address * 16 + (uint64_t)(line->data[len] & 0xf) + (is_digit(line->data[len]) ? 0 : 9);
    if (len && len < line->len && is_blank(line->data[len])) {
        *line = slice_skip(*line, len);
        return address;
    }
    return strtoull(slice_take_word(line).data, NULL, 16);
}

static void read_symbol(struct address_table *table, struct slice line, struct kernel_layout layout,
                        struct comparison *comparison)
{
    uint64_t start = take_address(&line);
    char type = slice_first(slice_take_word(&line));
    struct slice name = slice_take_word(&line), module = slice_take_word(&line);

    if (slice_is(name, layout.anchor) && layout.anchor_address)
        comparison->shift = start - layout.anchor_address;
    if (slice_is(name, "_etext") || slice_is(name, "_edata"))
        comparison->has_same_end |= start == layout.anchor_address + layout.len;
    if (!start || !is_one_of(type, "tTwWdDbB") || slice_first(name) == '$')
        return;

    struct address_symbol *symbol = address_table_add(table, start, 0, name);
    symbol->is_code = is_one_of(type, "tTwW");
    symbol->module = module.len ? kernel_symbols_module_key(module) : 0;
}

static bool read_file(struct address_table *table, const char *path, struct kernel_layout layout,
                      struct comparison *comparison)
{
    CLEANUP(text_file_close) struct text_file file = { 0 };

    table->symbols.len = 0;
    *comparison = (struct comparison){ 0 };
    if (!text_file_open(&file, path))
        return false;
    while (text_file_next(&file))
        read_symbol(table, slice_trim_end(slice_from_string(file.line.data)), layout, comparison);
    /* Half a table would give the names of its last symbols to the addresses of the others. */
    return !text_file_has_failed(&file) && table->symbols.len;
}

static bool is_running_build(struct slice build_id)
{
    static const char path[] = "/sys/kernel/notes";
    char notes[4 * KIB];
    CLEANUP(descriptor_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t len = fd < 0 ? -1 : descriptor_read_at(fd, 0, notes, sizeof(notes));

    shortage_check(path);
    return len > 0 && memmem(notes, (size_t)len, build_id.data, MIN_OF(build_id.len, 16));
}

static bool read_right_file(struct address_table *table, const struct debug_paths *paths,
                            struct slice build_id, enum origin origin, struct kernel_layout layout,
                            struct comparison *comparison)
{
    static const char own[] = "/proc/kallsyms";
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    if (paths->kallsyms)
        return read_file(table, paths->kallsyms, layout, comparison);
    if (build_id.len)
        return (is_running_build(build_id) && read_file(table, own, layout, comparison)) ||
               read_file(table, debug_search_cached(paths, build_id, "kallsyms", &path), layout, comparison);
    if (origin == ORIGIN_THIS_MACHINE)
        return read_file(table, own, layout, comparison);
    /* A recording that names no machine must have the kernel exactly where it is now. */
    return origin == ORIGIN_UNKNOWN && read_file(table, own, layout, comparison) && !comparison->shift &&
           comparison->has_same_end;
}

bool kernel_symbols_load(struct address_table *table, const struct debug_paths *paths, struct slice build_id,
                         enum origin origin, struct kernel_layout layout, bool *has_moved)
{
    struct comparison comparison = { 0 };

    if (!read_right_file(table, paths, build_id, origin, layout, &comparison))
        return false;
    *has_moved = comparison.shift;
    vector_for_each (symbol, &table->symbols)
        symbol->start -= symbol->module ? 0 : comparison.shift;
    address_table_settle(table);
    /* The last symbol of the core must not reach up to the first module. */
    vector_for_each (symbol, &table->symbols) {
        if (symbol != vector_last(&table->symbols) && !symbol->module && symbol[1].module)
            symbol->size = MIN_OF(symbol->size, PAGE + -symbol->start % PAGE);
    }
    return true;
}

bool kernel_symbols_have_module_at(const struct address_table *table, uint32_t module, uint64_t start,
                                   uint64_t len, bool has_moved)
{
    uint64_t lowest = UINT64_MAX, highest = 0;

    vector_for_each (symbol, &table->symbols) {
        if (symbol->module == module && symbol->is_code) {
            lowest = MIN_OF(lowest, symbol->start);
            highest = symbol->start;
        }
    }
    /* A module starts on a page, and its first function mostly lies in that. Stubs may come before it, so
     * where nothing tells of another boot, it is enough that all of its code lies in the recorded range. */
    return highest && lowest >= start && (lowest - start < PAGE || (!has_moved && highest - start < len));
}
