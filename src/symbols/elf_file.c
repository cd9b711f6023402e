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

#include "base/memory.h"

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

/* Takes over `fd`, which may be -1. */
static struct elf_file *open_descriptor(int fd, const char *path)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    GElf_Ehdr header;

    pthread_once(&once, start_libelf);

    struct elf_file *file = memory_new(struct elf_file);
    file->path = memory_checked(strdup(path));
    file->fd = fd;
    file->elf = file->fd < 0 ? NULL : elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
    if (!file->elf || !gelf_getehdr(file->elf, &header) ||
        (header.e_type != ET_EXEC && header.e_type != ET_DYN)) {
        memory_check_errno();
        elf_file_close(file);
        return NULL;
    }

    const void *id = NULL;
    ssize_t id_len = dwelf_elf_gnu_build_id(file->elf, &id);
    memory_check_errno();
    file->build_id = id_len > 0 ? (struct slice){ id, (size_t)id_len } : SLICE("");
    return file;
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;

    /* The path comes from the input, and opening a device or a FIFO could block or have effects. */
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return open_descriptor(open(path, O_RDONLY | O_CLOEXEC), path);
}

struct elf_file *elf_file_of_own_vdso(void)
{
    const ElfW(Ehdr) *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */
    int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

    /* Its section headers come last. */
    if (fd >= 0 && write(fd, header, header->e_shoff + (size_t)header->e_shnum * header->e_shentsize) < 0) {
        close(fd);
        return NULL;
    }
    return open_descriptor(fd, "[vdso]");
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    free(file->path);
    free(file);
}

void elf_file_give_up_descriptor(struct elf_file *file)
{
    if (file && !elf_cntl(file->elf, ELF_C_FDREAD)) {
        close(file->fd);
        file->fd = -1;
    }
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
