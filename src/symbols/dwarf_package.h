/* A .dwp file, which packs the split DWARF of all of a binary's units.
 *
 * libdw reads these only since elfutils 0.191. So a unit's part of each section is looked up in the package's
 * index, and shown to libdw as a .dwo file of its own. Takes no locks. */
#pragma once

#include "symbols/elf_file.h"

/* Zero is closed. */
struct packed_unit {
    char *headers;
    Elf *elf;
    Dwarf *dwarf;
    Dwarf_Die die;
    Dwarf_Addr base_address;
    struct slice range_lists; /* of DWARF 5 */
    bool is_version_5;
};

/* Opens the unit that `skeleton`, of the file `main`, stands for. False if the package does not have it.
 * Both files must stay open. */
bool packed_unit_open(struct packed_unit *unit, const struct elf_file *package, const struct elf_file *main,
                      Dwarf_Die *skeleton);
void packed_unit_close(struct packed_unit *unit);

/* Takes the place of dwarf_ranges() for its entries, as libdw does not know their skeleton. */
ptrdiff_t packed_unit_ranges(const struct packed_unit *unit, Dwarf_Die *die, ptrdiff_t next, Dwarf_Addr *base,
                             Dwarf_Addr *start, Dwarf_Addr *end);

struct package_part {
    uint64_t offset, len;
};

/* A unit's part of the section that `column`, such as DW_SECT_INFO, stands for. Empty if `index`, the content
 * of .debug_cu_index, has none. */
struct package_part dwarf_package_find(struct slice index, uint64_t unit_id, uint32_t column);
