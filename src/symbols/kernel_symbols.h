/* The kernel's symbols from a kallsyms file, which may be of another boot than the recording. */
#pragma once

#include "symbols/address_table.h"
#include "symbols/debug_search.h"
#include "symbols/provenance.h"

/* Where the recording has the kernel. */
struct kernel_layout {
    const char *anchor;      /* a symbol */
    uint64_t anchor_address; /* 0 if it was hidden */
    uint64_t len;            /* from there; 0 if not known */
};

/* Loads --kallsyms, or else this machine's symbols or those in perf's cache if they are of the recorded
 * kernel. Moves the core kernel to where it was, and sets `has_moved` if that is elsewhere. */
bool kernel_symbols_load(struct address_table *table, const struct debug_paths *paths, struct slice build_id,
                         enum origin origin, struct kernel_layout layout, bool *has_moved);

/* What the symbols of a module have as their `module`, given its path or its [name]. Never 0. */
uint32_t kernel_symbols_module_key(struct slice path);

/* Whether the table has the module where the recording has it. Each boot loads modules elsewhere. */
bool kernel_symbols_have_module_at(const struct address_table *table, uint32_t module, uint64_t start,
                                   uint64_t len, bool has_moved);
