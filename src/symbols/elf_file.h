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
/* The same for any ELF file, such as one that holds a part of another's DWARF. */
struct elf_file *elf_file_open_part(const char *path);
/* Copies the bytes. `path` only names the result. */
struct elf_file *elf_file_from_bytes(struct slice bytes, const char *path);
/* The vdso that the kernel has mapped into this process; or NULL. */
struct elf_file *elf_file_of_own_vdso(void);
void elf_file_close(struct elf_file *file);

/* Decompresses its debug sections. */
void elf_file_unpack(const struct elf_file *file);

/* The file's DWARF, which must be ended before the file is closed; or NULL. */
Dwarf *elf_file_begin_dwarf(const struct elf_file *file);

/* The same, for DWARF that may refer to other files, such as a .dwo. It lies in `*copy`, which the caller
 * closes. */
Dwarf *elf_file_begin_linked_dwarf(const struct elf_file *file, struct elf_file **copy);

/* False for a file with no build id. */
bool elf_file_is_build(const struct elf_file *file, struct slice build_id);

bool elf_file_has_lines(const struct elf_file *file);

/* Whether it is a detached debug file. */
bool elf_file_lacks_code(const struct elf_file *file);

/* Also reads the section's header. "" if either is damaged. */
const char *elf_file_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header);

/* Also reads its header. NULL if there is none. */
Elf_Scn *elf_file_find_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* A section's content. Empty if it is missing. */
struct slice elf_file_bytes_of(Elf_Scn *section);
struct slice elf_file_section_bytes(const struct elf_file *file, const char *name);

/* The first section of a type, such as SHT_SYMTAB; or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, uint32_t type);

/* Whether an offset in the file lies in code, and if so at which address. */
bool elf_file_code_at_offset(const struct elf_file *file, uint64_t offset, uint64_t *address);

/* For a debug file, which may have lost its binary's offsets: the address at which a mapping of the binary's
 * code starts, given its offset and length. False unless that is certain. */
bool elf_file_place_mapping(const struct elf_file *file, uint64_t offset, uint64_t len, uint64_t *address);

/* Whether the file is always loaded at the same place, with code at this address. */
bool elf_file_has_fixed_code_at(const struct elf_file *file, uint64_t address);

/* The checksum that a .gnu_debuglink has of its target. */
uint32_t elf_file_crc(const struct elf_file *file);
