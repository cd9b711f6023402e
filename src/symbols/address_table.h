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
    bool is_code;    /* only known of the kernel's */
    uint32_t module; /* of the kernel, as kernel_symbols.h numbers them; 0 for its core */
};

struct address_table {
    VECTOR(struct address_symbol) symbols;
    struct arena names;
};

void address_table_deinit(struct address_table *table);

/* Copies the name. The result is valid until the table changes. Settle the table before searching it. */
struct address_symbol *address_table_add(struct address_table *table, uint64_t start, uint64_t size,
                                         struct slice name);
/* Sorts the symbols, gives a size to those that have none, and keeps one name for each address. */
void address_table_settle(struct address_table *table);
/* Shortens the symbol that reaches over an address. The table must be settled. */
void address_table_end_before(struct address_table *table, uint64_t address);

/* Adds the file's symbol table or else its dynamic one, and settles. False if it has neither. The file must
 * stay open. */
bool address_table_load_elf(struct address_table *table, const struct elf_file *file);
/* A JIT's perf-PID.map. False if it cannot be read. */
bool address_table_load_jit_map(struct address_table *table, const char *path);

/* NULL outside every symbol. */
const struct address_symbol *address_table_find(const struct address_table *table, uint64_t address);
