/* Names the stubs through which a binary for x86-64 or AArch64 calls into libraries.
 *
 * Linkers differ in the order and size of stubs. But each stub jumps through a slot of the global offset
 * table, and that slot's relocation names the callee, so the jumps are decoded, as objdump does it. */
#pragma once

#include "symbols/address_table.h"

/* Adds NAME@plt for each stub. `symbols` is the file with the fullest symbol table, which may be `binary`. */
void plt_stubs_add(struct address_table *table, const struct elf_file *binary,
                   const struct elf_file *symbols);
