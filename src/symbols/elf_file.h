/* An ELF file that is open for reading. It may be damaged, so any part may turn out to be missing. */
#pragma once

#include <gelf.h>

#include "base/slice.h"

struct elf_file {
    char *path;
    int fd;
    Elf *elf;
    struct slice build_id; /* or empty */
};

/* NULL unless the path is a readable executable, library or debug file. Closing NULL does nothing. */
struct elf_file *elf_file_open(const char *path);
/* The kernel's code in this process; or NULL. */
struct elf_file *elf_file_of_own_vdso(void);
void elf_file_close(struct elf_file *file);

/* The file stays mapped. A recording may have more files than a process may have descriptors. Takes NULL. */
void elf_file_give_up_descriptor(struct elf_file *file);

bool elf_file_has_lines(const struct elf_file *file);

/* The first section of a type, such as SHT_SYMTAB; or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, uint32_t type);

/* Whether an offset in the file lies in code, and if so at which address. */
bool elf_file_code_at_offset(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* Whether the file is always loaded at the same place, with code at this address. */
bool elf_file_has_fixed_code_at(const struct elf_file *file, uint64_t address);

/* The checksum that a .gnu_debuglink has of its target. */
uint32_t elf_file_crc(const struct elf_file *file);
