/* From an address to source lines, by DWARF. libdw's own searches are not used: they need .debug_aranges,
 * which clang omits, and do not look into namespaces. Takes no locks. */
#pragma once

#include "base/vector.h"
#include "symbols/elf_file.h"

/* The strings belong to the index, and may be NULL. */
struct source_place {
    const char *function; /* of an inlined call; perhaps mangled */
    const char *folder;   /* in which `file` was compiled */
    const char *file;
    uint64_t line; /* 0 if unknown */
};

typedef VECTOR(struct source_place) place_vector;

struct line_index;

/* NULL if the file has no usable DWARF. Destroying NULL does nothing. */
struct line_index *line_index_create(const struct elf_file *file);
void line_index_destroy(struct line_index *index);

/* Sets `places` to the line in the function at `address`. `with_inlined` gives the line of each inlined
 * call on the way there too, outermost first. Empty if the address has no line. */
void line_index_find(struct line_index *index, uint64_t address, bool with_inlined, place_vector *places);
