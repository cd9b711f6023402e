#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <isa-l/crc.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/descriptor.h"
#include "base/memory.h"
#include "symbols/shortage.h"

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

/* The result uses `fd`, which may be -1, until let_go(). */
static struct elf_file *map_descriptor(int fd, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct stat status;
    GElf_Ehdr header;

    pthread_once(&once, start_libelf);

    Elf *elf = fd < 0 || fstat(fd, &status) ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_code = elf && gelf_getehdr(elf, &header) && (header.e_type == ET_EXEC || header.e_type == ET_DYN);
    const void *id = NULL;
    ssize_t id_len = is_code ? dwelf_elf_gnu_build_id(elf, &id) : 0;

    shortage_check(path);
    if (!is_code) {
        elf_end(elf);
        return NULL;
    }

    struct elf_file *file = memory_new(struct elf_file);
    *file = (struct elf_file){ memory_checked(strdup(path)), status.st_mtime, status.st_ino, elf,
                               id_len > 0 ? (struct slice){ id, (size_t)id_len } : SLICE("") };
    return file;
}

/* Where a file system cannot map the file, this reads all of it. */
static struct elf_file *let_go(struct elf_file *file)
{
    if (file) {
        elf_cntl(file->elf, ELF_C_FDREAD);
        shortage_check(file->path);
    }
    return file;
}

static int open_regular_file(const char *path)
{
    struct stat status;

    shortage_watch();
    /* The path comes from the input, and opening a device or a FIFO could block or have effects. */
    return !stat(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
}

struct elf_file *elf_file_open(const char *path)
{
    CLEANUP(descriptor_close) int fd = open_regular_file(path);

    return let_go(map_descriptor(fd, path));
}

struct elf_file *elf_file_of_own_vdso(void)
{
    const ElfW(Ehdr) *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

    if (!header)
        return NULL;
    shortage_watch();

    /* Its section headers come last. */
    struct slice bytes = { (const char *)header,
                           header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
    CLEANUP(descriptor_close) int fd = memfd_create("vdso", MFD_CLOEXEC);
    return let_go(map_descriptor(fd >= 0 && descriptor_write(fd, bytes) ? fd : -1, "[vdso]"));
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    free(file->path);
    free(file);
}

Dwarf *elf_file_begin_dwarf(const struct elf_file *file)
{
    GElf_Shdr header;

    shortage_watch();
    /* libdw would unpack them too, but goes on without a section for which it gets no memory. */
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
            header.sh_type == SHT_PROGBITS)
            elf_compress(section, 0, 0);
        shortage_check(file->path);
    }

    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    shortage_check(file->path);
    return dwarf;
}

/* libdw learns from a descriptor in which folder the other files lie. */
Dwarf *elf_file_begin_linked_dwarf(const struct elf_file *file, struct elf_file **copy)
{
    CLEANUP(descriptor_close) int fd = open_regular_file(file->path);

    *copy = map_descriptor(fd, file->path);

    bool is_same = *copy && (*copy)->inode == file->inode && (*copy)->changed_at == file->changed_at;
    Dwarf *dwarf = is_same ? elf_file_begin_dwarf(*copy) : NULL;
    let_go(*copy);
    return dwarf;
}

bool elf_file_has_lines(const struct elf_file *file)
{
    size_t names = 0;
    GElf_Shdr header;

    elf_getshdrstrndx(file->elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(file->elf, names, header.sh_name) : NULL;

        if (name && header.sh_type != SHT_NOBITS &&
            (!strcmp(name, ".debug_line") || !strcmp(name, ".zdebug_line")))
            return true;
    }
    return false;
}

Elf_Scn *elf_file_section(const struct elf_file *file, uint32_t type)
{
    Elf_Scn *section = NULL;
    GElf_Shdr header;

    while ((section = elf_nextscn(file->elf, section)) &&
           !(gelf_getshdr(section, &header) && header.sh_type == type))
        continue;
    return section;
}

static bool find_code(const struct elf_file *file, uint64_t place, bool is_offset, GElf_Phdr *segment)
{
    for (int i = 0; gelf_getphdr(file->elf, i, segment); i++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X) &&
            place - (is_offset ? segment->p_offset : segment->p_vaddr) < segment->p_filesz)
            return true;
    }
    return false;
}

bool elf_file_code_at_offset(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    GElf_Phdr segment;

    if (!find_code(file, offset, true, &segment))
        return false;
    *address = offset - segment.p_offset + segment.p_vaddr;
    return true;
}

bool elf_file_has_fixed_code_at(const struct elf_file *file, uint64_t address)
{
    GElf_Ehdr header;
    GElf_Phdr segment;

    return gelf_getehdr(file->elf, &header) && header.e_type == ET_EXEC &&
           find_code(file, address, false, &segment);
}

uint32_t elf_file_crc(const struct elf_file *file)
{
    size_t len = 0;
    const char *bytes = elf_rawfile(file->elf, &len);

    return bytes ? crc32_gzip_refl(0, (const unsigned char *)bytes, len) : 0;
}
