#include "symbols/line_index.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/search.h"
#include "symbols/shortage.h"

/* Only a damaged file nests deeper. */
#define NESTING_MAX 200

struct code_range {
    uint64_t start, end;
    size_t owner; /* an index of units or of functions */
};

typedef VECTOR(struct code_range) range_list;

struct unit {
    Dwarf_Die die;      /* has the line table */
    Dwarf_Die contents; /* differs from it under -gsplit-dwarf */
    bool is_indexed;
    VECTOR(Dwarf_Die) functions;
    range_list ranges;
};

struct line_index {
    struct elf_file *file;
    Dwarf *dwarf;
    VECTOR(struct unit) units;
    range_list ranges;
};

static bool add_ranges(range_list *ranges, Dwarf_Die *die, size_t owner)
{
    size_t len_before = ranges->len;
    Dwarf_Addr base, start, end;

    /* The linker leaves the code that it has discarded at 0 or 1. */
    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &start, &end)) > 0;) {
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

struct line_index *line_index_create(const struct elf_file *file)
{
    struct line_index *index = memory_new(struct line_index);
    struct unit unit = { 0 };
    Dwarf_CU *next = NULL;
    uint8_t type;

    index->dwarf = elf_file_begin_linked_dwarf(file, &index->file);
    while (index->dwarf &&
           !dwarf_get_units(index->dwarf, next, &next, NULL, &type, &unit.die, &unit.contents)) {
        shortage_check(file->path);
        if (type != DW_UT_skeleton || !unit.contents.addr)
            unit.contents = unit.die;
        if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
            add_ranges(&index->ranges, &unit.die, index->units.len))
            vector_push(&index->units, unit);
    }
    shortage_check(file->path);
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
    }
    vector_deinit(&index->units);
    vector_deinit(&index->ranges);
    dwarf_end(index->dwarf);
    elf_file_close(index->file);
    free(index);
}

/* A function can lie in a namespace, a class or another function. */
static void index_functions(struct unit *unit, Dwarf_Die *parent, int depth)
{
    Dwarf_Die die;

    for (int status = depth < NESTING_MAX ? dwarf_child(parent, &die) : 1; !status;
         status = dwarf_siblingof(&die, &die)) {
        if (dwarf_tag(&die) == DW_TAG_subprogram && add_ranges(&unit->ranges, &die, unit->functions.len))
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

        if (tag == DW_TAG_inlined_subroutine && dwarf_haspc(&die, address) > 0) {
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

static void add_inlined_calls(struct unit *unit, uint64_t address, place_vector *places)
{
    if (!unit->is_indexed) {
        index_functions(unit, &unit->contents, 0);
        vector_sort(&unit->ranges, compare_ranges);
        unit->is_indexed = true;
    }

    const struct code_range *range = find_range(&unit->ranges, address);
    if (range)
        find_calls(unit, &unit->functions.items[range->owner], address, 0, places);
}

static void find_places(struct line_index *index, uint64_t address, bool with_inlined, place_vector *places)
{
    const struct code_range *range = find_range(&index->ranges, address);
    struct unit *unit = range ? &index->units.items[range->owner] : NULL;
    Dwarf_Line *row = unit ? dwarf_getsrc_die(&unit->die, address) : NULL;
    int line = 0;

    places->len = 0;
    if (!row || dwarf_lineno(row, &line))
        return;
    vector_push(places, (struct source_place){ .folder = string_of(&unit->die, DW_AT_comp_dir) });
    if (with_inlined)
        add_inlined_calls(unit, address, places);
    vector_last(places)->file = dwarf_linesrc(row, NULL, NULL);
    vector_last(places)->line = (unsigned)line;
}

void line_index_find(struct line_index *index, uint64_t address, bool with_inlined, place_vector *places)
{
    shortage_watch();
    find_places(index, address, with_inlined, places);
    shortage_check(index->file->path);
}
