#include "symbols/dwarf_package.h"

#include <dwarf.h>

#include "base/bytes.h"
#include "base/memory.h"

/* The columns of the index, as in section 7.3.5 of DWARF 5. GNU's version 2 has no range lists. */
enum {
    COLUMN_INFO = 1,
    COLUMN_ABBREV = 3,
    COLUMN_STRING_OFFSETS = 6,
    COLUMN_RANGE_LISTS = 8
};

enum {
    INFO,
    ABBREV,
    STRING_OFFSETS,
    STRINGS,
    ADDRESSES,
    RANGES,
    RANGE_LISTS,
    SECTION_COUNT
};

static const char *const section_names[SECTION_COUNT] = {
    ".debug_info.dwo", ".debug_abbrev.dwo", ".debug_str_offsets.dwo", ".debug_str.dwo",
    ".debug_addr.dwo", ".debug_ranges.dwo", ".debug_rnglists.dwo",
};

#define RANGE_LISTS_HEADER_LEN 12

/* An ELF file with no content. Section 0 is empty as always, and section 1 has the names. */
struct headers {
    Elf64_Ehdr file;
    Elf64_Shdr sections[2 + SECTION_COUNT];
    char names[1 + SECTION_COUNT][32];
};

struct package_part dwarf_package_find(struct slice index, uint64_t unit_id, uint32_t column)
{
    struct bytes bytes = { index };
    struct slice header = bytes_take(&bytes, 4, 4);
    uint64_t columns = number_at(header, 4, 4), units = number_at(header, 8, 4),
             slots = number_at(header, 12, 4);
    struct slice ids = bytes_take(&bytes, slots, 8), rows = bytes_take(&bytes, slots, 4),
                 kinds = bytes_take(&bytes, columns, 4);
    struct slice offsets = bytes_take(&bytes, units * columns, 4),
                 sizes = bytes_take(&bytes, units * columns, 4);
    uint64_t row = 0;

    for (uint64_t tried = 0; tried < slots && !bytes.is_short; tried++) {
        uint64_t slot = (unit_id + tried * (unit_id >> 32 | 1)) & (slots - 1),
                 found = number_at(rows, slot * 4, 4);

        if (!found || number_at(ids, slot * 8, 8) == unit_id) {
            row = found;
            break;
        }
    }
    for (uint64_t i = 0; row && row <= units && i < columns; i++) {
        size_t cell = ((row - 1) * columns + i) * 4;

        if (number_at(kinds, i * 4, 4) == column)
            return (struct package_part){ number_at(offsets, cell, 4), number_at(sizes, cell, 4) };
    }
    return (struct package_part){ 0 };
}

static struct slice part_of(const struct elf_file *package, uint64_t unit_id, uint32_t column, int section)
{
    struct package_part part =
        dwarf_package_find(elf_file_section_bytes(package, ".debug_cu_index"), unit_id, column);
    struct bytes bytes = { elf_file_section_bytes(package, section_names[section]) };

    bytes_take(&bytes, part.offset, 1);
    return bytes_take(&bytes, part.len, 1);
}

/* A section of the main file, from where the skeleton's attribute says that its part starts. */
static struct slice from_base(const struct elf_file *main, const char *name, Dwarf_Die *skeleton,
                              unsigned base_name)
{
    struct slice bytes = elf_file_section_bytes(main, name);
    Dwarf_Attribute attribute;
    Dwarf_Word base = 0;

    dwarf_formudata(dwarf_attr(skeleton, base_name, &attribute), &base);
    return slice_skip(bytes, MIN_OF(base, bytes.len));
}

/* Each section is declared with one byte, and then pointed at its content, so that nothing is copied. */
static void begin_elf(struct packed_unit *unit, const struct slice contents[SECTION_COUNT])
{
    struct headers *headers = memory_new(struct headers);

    headers->file =
        (Elf64_Ehdr){ .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT },
                      .e_type = ET_REL,
                      .e_version = EV_CURRENT,
                      .e_shoff = offsetof(struct headers, sections),
                      .e_ehsize = sizeof(Elf64_Ehdr),
                      .e_shentsize = sizeof(Elf64_Shdr),
                      .e_shnum = ARRAY_LEN(headers->sections),
                      .e_shstrndx = 1 };
    headers->sections[1] = (Elf64_Shdr){ .sh_type = SHT_STRTAB,
                                         .sh_offset = offsetof(struct headers, names),
                                         .sh_size = sizeof(headers->names) };
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        memcpy(headers->names[1 + i], section_names[i], strlen(section_names[i]));
        headers->sections[2 + i] =
            (Elf64_Shdr){ .sh_name = contents[i].len ? (1 + i) * sizeof(headers->names[0]) : 0,
                          .sh_type = SHT_PROGBITS,
                          .sh_size = 1 };
    }
    unit->headers = (char *)headers;
    unit->elf = memory_checked(elf_memory(unit->headers, sizeof(*headers)));
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        Elf_Data *data = memory_checked(elf_getdata(elf_getscn(unit->elf, 2 + i), NULL));

        data->d_buf = (void *)contents[i].data;
        data->d_size = contents[i].len;
    }
}

bool packed_unit_open(struct packed_unit *unit, const struct elf_file *package, const struct elf_file *main,
                      Dwarf_Die *skeleton)
{
    Dwarf_Half version = 0;
    Dwarf_CU *first = NULL;
    uint64_t id = 0, packed_id = 0;

    if (dwarf_cu_info(skeleton->cu, &version, NULL, NULL, NULL, &id, NULL, NULL))
        return false;
    unit->is_version_5 = version >= 5;
    unit->range_lists =
        unit->is_version_5 ? part_of(package, id, COLUMN_RANGE_LISTS, RANGE_LISTS) : SLICE("");
    dwarf_lowpc(skeleton, &unit->base_address);

    const struct slice contents[SECTION_COUNT] = {
        [INFO] = part_of(package, id, COLUMN_INFO, INFO),
        [ABBREV] = part_of(package, id, COLUMN_ABBREV, ABBREV),
        [STRING_OFFSETS] = part_of(package, id, COLUMN_STRING_OFFSETS, STRING_OFFSETS),
        [STRINGS] = elf_file_section_bytes(package, section_names[STRINGS]),
        [ADDRESSES] = from_base(main, ".debug_addr", skeleton,
                                unit->is_version_5 ? DW_AT_addr_base : DW_AT_GNU_addr_base),
        [RANGES] = from_base(main, ".debug_ranges", skeleton, DW_AT_GNU_ranges_base),
        [RANGE_LISTS] = unit->range_lists,
    };
    begin_elf(unit, contents);
    unit->dwarf = dwarf_begin_elf(unit->elf, DWARF_C_READ, NULL);
    if (unit->dwarf && !dwarf_get_units(unit->dwarf, NULL, &first, NULL, NULL, &unit->die, NULL) &&
        !dwarf_cu_info(first, NULL, NULL, NULL, NULL, &packed_id, NULL, NULL) && packed_id == id)
        return true;
    packed_unit_close(unit);
    return false;
}

void packed_unit_close(struct packed_unit *unit)
{
    dwarf_end(unit->dwarf);
    elf_end(unit->elf);
    free(unit->headers);
    *unit = (struct packed_unit){ 0 };
}

ptrdiff_t packed_unit_ranges(const struct packed_unit *unit, Dwarf_Die *die, ptrdiff_t next, Dwarf_Addr *base,
                             Dwarf_Addr *start, Dwarf_Addr *end)
{
    Dwarf_Attribute attribute;
    Dwarf_Word list = 0;

    if (next || !dwarf_attr(die, DW_AT_ranges, &attribute))
        return dwarf_ranges(die, next, base, start, end);
    if (!unit->is_version_5) {
        next = dwarf_ranges(die, 0, base, start, end);
        /* Unless the list has set a base of its own, its entries count from the skeleton's. */
        if (next > 0 && !*base) {
            *base = unit->base_address;
            *start += *base;
            *end += *base;
        }
        return next;
    }
    /* Given the list's offset, libdw goes on from there with the caller's base. */
    if (dwarf_formudata(&attribute, &list))
        return -1;
    if (dwarf_whatform(&attribute) == DW_FORM_rnglistx)
        list = RANGE_LISTS_HEADER_LEN + number_at(unit->range_lists, RANGE_LISTS_HEADER_LEN + list * 4, 4);
    *base = unit->base_address;
    return list < unit->range_lists.len ? dwarf_ranges(die, (ptrdiff_t)list, base, start, end) : -1;
}
