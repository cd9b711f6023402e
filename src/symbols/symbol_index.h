/* A file's functions, by the names that perf prints for them. Zero is empty. Takes no locks. */
#pragma once

#include "base/arena.h"
#include "base/id_map.h"
#include "base/vector.h"
#include "symbols/elf_file.h"

struct symbol {
    struct slice name;
    uint64_t start, size;
    uint32_t next; /* with the same hash: its index plus 1, or 0 */
};

struct symbol_index {
    VECTOR(struct symbol) symbols;
    struct id_map buckets; /* by hash: an index into `firsts`, plus 1 */
    id_vector firsts;
    struct arena names;
};

void symbol_index_deinit(struct symbol_index *index);

/* Adds those of both symbol tables. */
void symbol_index_add(struct symbol_index *index, const struct elf_file *file);

/* Static functions, overloads and clones share a name. `after` is NULL or the last result. */
const struct symbol *symbol_index_find(const struct symbol_index *index, struct slice name,
                                       const struct symbol *after);
