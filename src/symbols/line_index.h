/* From an address to source lines, by DWARF. libdw's own searches are not used: they need .debug_aranges,
 * which clang omits, and do not look into namespaces. Takes no locks. */
#pragma once

#include "base/vector.h"
#include "symbols/debug_search.h"

/* The strings belong to the index, and may be NULL. */
struct source_place {
    const char *function; /* of an inlined call; perhaps mangled */
    const char *folder;   /* in which `file` was compiled */
    const char *file;
    uint64_t line; /* 0 if unknown */
};

typedef VECTOR(struct source_place) place_vector;

struct line_index;

/* Where a module's DWARF lies. All of it must outlive the index. */
struct dwarf_files {
    const struct debug_paths *paths;
    const char *path;                     /* of the module, as it was recorded */
    const struct elf_file *binary, *file; /* `file` has the line tables, and may be the binary */
};

/* NULL if the file has no usable DWARF. Destroying NULL does nothing. Here and below, `fault` tells of a part
 * of the DWARF that is missing or damaged. */
struct line_index *line_index_create(struct dwarf_files files, struct file_fault *fault);
void line_index_destroy(struct line_index *index);

/* Sets `places` to the line in the function at `address`. `with_inlined` gives the line of each inlined
 * call on the way there too, outermost first. Empty if the address has no line. */
void line_index_find(struct line_index *index, uint64_t address, bool with_inlined, place_vector *places,
                     struct file_fault *fault);
