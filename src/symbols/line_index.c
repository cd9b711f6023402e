#include "symbols/line_index.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/search.h"
#include "symbols/dwarf_package.h"
#include "symbols/shortage.h"

/* Only a damaged file nests deeper. */
#define NESTING_MAX 200

struct code_range {
    uint64_t start, end;
    size_t owner; /* an index of units or of functions */
};

typedef VECTOR(struct code_range) range_list;

struct unit {
    Dwarf_Die die;             /* has the line table */
    Dwarf_Die contents;        /* differs from it under -gsplit-dwarf */
    bool lacks_contents;       /* libdw has found no .dwo file */
    struct packed_unit packed; /* where a .dwp file has them instead */
    bool is_indexed;
    VECTOR(Dwarf_Die) functions;
    range_list ranges;
};

struct line_index {
    struct dwarf_files files;
    struct elf_file *file, *shared_file; /* the second is dwz's */
    Dwarf *dwarf, *shared;
    const char *missing_shared; /* the name of dwz's file, if it was not found */
    bool has_sought_packages;
    elf_file_vector packages;
    struct file_fault damaged_package;
    VECTOR(struct unit) units;
    range_list ranges;
};

static ptrdiff_t next_range(const struct unit *unit, Dwarf_Die *die, ptrdiff_t next, Dwarf_Addr *base,
                            Dwarf_Addr *start, Dwarf_Addr *end)
{
    return unit->packed.dwarf ? packed_unit_ranges(&unit->packed, die, next, base, start, end)
                              : dwarf_ranges(die, next, base, start, end);
}

static bool has_address(const struct unit *unit, Dwarf_Die *die, uint64_t address)
{
    Dwarf_Addr base, start, end;

    for (ptrdiff_t next = 0; (next = next_range(unit, die, next, &base, &start, &end)) > 0;) {
        if (start <= address && address < end)
            return true;
    }
    return false;
}

static bool add_ranges(range_list *ranges, const struct unit *unit, Dwarf_Die *die, size_t owner)
{
    size_t len_before = ranges->len;
    Dwarf_Addr base, start, end;

    /* The linker leaves the code that it has discarded at 0 or 1. */
    for (ptrdiff_t next = 0; (next = next_range(unit, die, next, &base, &start, &end)) > 0;) {
        if (start > 1 && start < end)
            vector_push(ranges, (struct code_range){ start, end, owner });
    }
    return ranges->len > len_before;
}

/* Of units that claim one copy of an inline function, the linker has kept the first's, which sorts last. */
static int compare_ranges(const void *left, const void *right)
{
    const struct code_range *a = left, *b = right;

    return a->start != b->start ? ORDER_OF(a->start, b->start) : ORDER_OF(b->owner, a->owner);
}

static const struct code_range *find_range(const range_list *ranges, uint64_t address)
{
    size_t low = search_count(i, ranges->len, ranges->items[i].start <= address);
    return low && address < ranges->items[low - 1].end ? &ranges->items[low - 1] : NULL;
}

/* libdw would look for dwz's file too, but in fewer places, and without checking its build id. */
static void link_shared_file(struct line_index *index)
{
    const char *link = NULL;
    const void *id = NULL;
    ssize_t id_len = dwelf_dwarf_gnu_debugaltlink(index->dwarf, &link, &id);

    if (id_len <= 0)
        return;
    index->shared_file =
        debug_search_shared(index->files.paths, index->file, link, (struct slice){ id, (size_t)id_len });
    index->shared = index->shared_file ? elf_file_begin_dwarf(index->shared_file) : NULL;
    if (index->shared)
        dwarf_setalt(index->dwarf, index->shared);
    else
        index->missing_shared = link;
}

/* False if the list of units is damaged. */
static bool list_units(struct line_index *index)
{
    struct unit unit = { 0 };
    Dwarf_CU *next = NULL;
    uint8_t type;
    bool is_whole = true;
    int status;

    while (!(status = dwarf_get_units(index->dwarf, next, &next, NULL, &type, &unit.die, &unit.contents))) {
        shortage_check(index->file->path);
        if (!unit.die.addr || dwarf_tag(&unit.die) == DW_TAG_invalid) {
            is_whole = false;
            continue;
        }
        unit.lacks_contents = type == DW_UT_skeleton && !unit.contents.addr;
        if (type != DW_UT_skeleton || !unit.contents.addr)
            unit.contents = unit.die;
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(&index->ranges, &unit, &unit.die, index->units.len))
            vector_push(&index->units, unit);
    }
    return is_whole && status > 0;
}

struct line_index *line_index_create(struct dwarf_files files, struct file_fault *fault)
{
    struct line_index *index = memory_new(struct line_index);

    index->files = files;
    index->dwarf = elf_file_begin_linked_dwarf(files.file, &index->file);
    if (index->dwarf)
        link_shared_file(index);
    if (!(index->dwarf && list_units(index)) && elf_file_has_lines(files.file))
        file_fault_set(fault, FAULT_DAMAGED_DEBUG_FILE, files.file->path);
    shortage_check(files.file->path);
    vector_sort(&index->ranges, compare_ranges);
    if (index->units.len)
        return index;
    line_index_destroy(index);
    return NULL;
}

void line_index_destroy(struct line_index *index)
{
    if (!index)
        return;
    vector_for_each (unit, &index->units) {
        vector_deinit(&unit->functions);
        vector_deinit(&unit->ranges);
        packed_unit_close(&unit->packed);
    }
    vector_for_each (package, &index->packages)
        elf_file_close(*package);
    vector_deinit(&index->packages);
    file_fault_deinit(&index->damaged_package);
    vector_deinit(&index->units);
    vector_deinit(&index->ranges);
    dwarf_end(index->dwarf);
    dwarf_end(index->shared);
    elf_file_close(index->file);
    elf_file_close(index->shared_file);
    free(index);
}

/* A function can lie in a namespace, a class or another function. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;

    for (int status = depth < NESTING_MAX ? dwarf_child(parent, &die) : 1; !status;
         status = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram &&
            add_ranges(&unit->ranges, unit, &die, unit->functions.len))
            vector_push(&unit->functions, die);
        if (dwarf_haschildren(&die) > 0)
            index_functions(unit, &die, depth + 1);
    }
}

static const char *string_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool number_of(Dwarf_Die *die, unsigned name, Dwarf_Word *number)
{
    Dwarf_Attribute attribute;

    return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

/* An inlined call gives its caller's line, and starts a place of its own. */
static void enter_call(struct unit *unit, Dwarf_Die *call, place_vector *places)
{
    struct source_place *caller = vector_last(places);
    const char *name = string_of(call, DW_AT_linkage_name), *folder = caller->folder;
    Dwarf_Files *files;
    Dwarf_Word file;
    size_t count;

    if (number_of(call, DW_AT_call_file, &file) && !dwarf_getsrcfiles(&unit->die, &files, &count) &&
        file < count && number_of(call, DW_AT_call_line, &caller->line))
        caller->file = dwarf_filesrc(files, file, NULL, NULL);
    if (!name)
        name = string_of(call, DW_AT_MIPS_linkage_name);
    vector_push(places, (struct source_place){ name ? name : string_of(call, DW_AT_name), folder });
}

static bool find_calls(struct unit *unit, Dwarf_Die *scope, uint64_t address, int depth, place_vector *places)
{
    Dwarf_Die die;

    for (int status = depth < NESTING_MAX ? dwarf_child(scope, &die) : 1; !status;
         status = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);

        if (tag == DW_TAG_inlined_subroutine && has_address(unit, &die, address)) {
            enter_call(unit, &die, places);
            find_calls(unit, &die, address, depth + 1, places);
            return true;
        }
        /* A block need not have ranges of its own. */
        if (tag == DW_TAG_lexical_block && find_calls(unit, &die, address, depth + 1, places))
            return true;
    }
    return false;
}

static void find_packed_contents(struct line_index *index, struct unit *unit, struct file_fault *fault)
{
    const struct dwarf_files *files = &index->files;

    if (!index->has_sought_packages)
        debug_search_packages(files->paths, files->path, files->binary, files->file, &index->packages,
                              &index->damaged_package);
    index->has_sought_packages = true;
    vector_for_each (package, &index->packages) {
        if (packed_unit_open(&unit->packed, *package, index->file, &unit->die)) {
            unit->contents = unit->packed.die;
            return;
        }
    }
    if (index->damaged_package.kind)
        file_fault_set(fault, FAULT_DAMAGED_DEBUG_FILE, index->damaged_package.path);
    /* Under -fsplit-dwarf-inlining, the skeleton has the inlined calls too. */
    else if (dwarf_haschildren(&unit->die) <= 0)
        file_fault_set(fault, FAULT_NO_SPLIT_DWARF, files->path);
}

static void add_inlined_calls(struct line_index *index, struct unit *unit, uint64_t address,
                              place_vector *places, struct file_fault *fault)
{
    if (index->missing_shared) {
        file_fault_set(fault, FAULT_NO_SHARED_DWARF, index->missing_shared);
        return;
    }
    if (!unit->is_indexed) {
        if (unit->lacks_contents)
            find_packed_contents(index, unit, fault);
        index_functions(unit, &unit->contents, 0);
        vector_sort(&unit->ranges, compare_ranges);
        unit->is_indexed = true;
    }

    const struct code_range *range = find_range(&unit->ranges, address);
    if (range)
        find_calls(unit, &unit->functions.items[range->owner], address, 0, places);
}

static void find_places(struct line_index *index, uint64_t address, bool with_inlined, place_vector *places,
                        struct file_fault *fault)
{
    const struct code_range *range = find_range(&index->ranges, address);
    struct unit *unit = range ? &index->units.items[range->owner] : NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
    Dwarf_Lines *rows;
    size_t count;
    int line = 0;

    places->len = 0;
    if (unit && !row && dwarf_hasattr(&unit->die, DW_AT_stmt_list) &&
        dwarf_getsrclines(&unit->die, &rows, &count))
        file_fault_set(fault, FAULT_DAMAGED_DEBUG_FILE, index->file->path);
    if (!row || dwarf_lineno(row, &line))
        return;
    vector_push(places, (struct source_place){ .folder = string_of(&unit->die, DW_AT_comp_dir) });
    if (with_inlined)
        add_inlined_calls(index, unit, address, places, fault);
    vector_last(places)->file = dwarf_linesrc(row, NULL, NULL);
    vector_last(places)->line = (unsigned)line;
}

void line_index_find(struct line_index *index, uint64_t address, bool with_inlined, place_vector *places,
                     struct file_fault *fault)
{
    shortage_watch();
    find_places(index, address, with_inlined, places, fault);
    shortage_check(index->file->path);
}
