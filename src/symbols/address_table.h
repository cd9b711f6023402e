/* From an address to a symbol, with perf's choices where symbols overlap. Zero is empty. Once loaded, any
 * number of threads may search it. */
#pragma once

#include "base/arena.h"
#include "base/vector.h"
#include "symbols/elf_file.h"

struct address_symbol {
    uint64_t start, size;
    const char *name; /* perhaps mangled */
    uint8_t binding;
};

struct address_table {
    VECTOR(struct address_symbol) symbols;
    struct arena names;
};

void address_table_deinit(struct address_table *table);

/* The file must stay open. */
void address_table_load_elf(struct address_table *table, const struct elf_file *file);
/* Adds NAME@plt for the binary's calls into libraries. */
void address_table_add_plt(struct address_table *table, const struct elf_file *binary);
/* A JIT's perf-PID.map. False if it cannot be read. */
bool address_table_load_jit_map(struct address_table *table, const char *path);
/* Moves the core kernel so that `anchor` lies at `anchor_address`. False if it has no addresses. */
bool address_table_load_kallsyms(struct address_table *table, const char *path, const char *anchor,
                                 uint64_t anchor_address);

/* NULL outside every symbol. */
const struct address_symbol *address_table_find(const struct address_table *table, uint64_t address);
