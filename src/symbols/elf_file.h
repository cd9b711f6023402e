/* An ELF file that is open for reading. It may be damaged, so any part may turn out to be missing.
 * It holds no descriptor, as a recording may have more files than a process may have descriptors. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <time.h>

#include "base/slice.h"

struct elf_file {
    char *path;
    time_t changed_at;
    ino_t inode;
    Elf *elf;
    struct slice build_id; /* or empty */
};

/* NULL unless the path is a readable executable, library or debug file. Closing NULL does nothing. */
struct elf_file *elf_file_open(const char *path);
/* The kernel's code in this process; or NULL. */
struct elf_file *elf_file_of_own_vdso(void);
void elf_file_close(struct elf_file *file);

/* The file's DWARF, which must be ended before the file is closed; or NULL. */
Dwarf *elf_file_begin_dwarf(const struct elf_file *file);

/* The same, for DWARF that may refer to other files, such as a .dwo. It lies in `*copy`, which the caller
 * closes. */
Dwarf *elf_file_begin_linked_dwarf(const struct elf_file *file, struct elf_file **copy);

bool elf_file_has_lines(const struct elf_file *file);

/* The first section of a type, such as SHT_SYMTAB; or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, uint32_t type);

/* Whether an offset in the file lies in code, and if so at which address. */
bool elf_file_code_at_offset(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* Whether the file is always loaded at the same place, with code at this address. */
bool elf_file_has_fixed_code_at(const struct elf_file *file, uint64_t address);

/* The checksum that a .gnu_debuglink has of its target. */
uint32_t elf_file_crc(const struct elf_file *file);
