#include "symbols/elf_file.h"

#include <elfutils/libdwelf.h>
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
static struct elf_file *map_descriptor(int fd, const char *path, bool may_be_part)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct stat status;
    GElf_Ehdr header;

    pthread_once(&once, start_libelf);

    Elf *elf = fd < 0 || fstat(fd, &status) ? NULL : elf_begin(fd, ELF_C_READ_MMAP, NULL);
    bool is_wanted = elf && gelf_getehdr(elf, &header) &&
                     (header.e_type == ET_EXEC || header.e_type == ET_DYN || may_be_part);
    const void *id = NULL;
    ssize_t id_len = is_wanted ? dwelf_elf_gnu_build_id(elf, &id) : 0;

    shortage_check(path);
    if (!is_wanted) {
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

struct elf_file *elf_file_open(const char *path)
{
    CLEANUP(descriptor_close) int fd = shortage_open_regular(path);

    return let_go(map_descriptor(fd, path, false));
}

struct elf_file *elf_file_open_part(const char *path)
{
    CLEANUP(descriptor_close) int fd = shortage_open_regular(path);

    return let_go(map_descriptor(fd, path, true));
}

struct elf_file *elf_file_from_bytes(struct slice bytes, const char *path)
{
    shortage_watch();

    CLEANUP(descriptor_close) int fd = memfd_create("elf", MFD_CLOEXEC);
    return let_go(map_descriptor(fd >= 0 && descriptor_write(fd, bytes) ? fd : -1, path, false));
}

struct elf_file *elf_file_of_own_vdso(void)
{
    const ElfW(Ehdr) *header =
        (const void *)getauxval(AT_SYSINFO_EHDR); /* NOLINT(performance-no-int-to-ptr) */

    if (!header)
        return NULL;

    /* Its section headers come last. */
    struct slice bytes = { (const char *)header,
                           header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
    return elf_file_from_bytes(bytes, "[vdso]");
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    free(file->path);
    free(file);
}

void elf_file_unpack(const struct elf_file *file)
{
    GElf_Shdr header;

    shortage_watch();
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED &&
            header.sh_type == SHT_PROGBITS)
            elf_compress(section, 0, 0);
        shortage_check(file->path);
    }
}

Dwarf *elf_file_begin_dwarf(const struct elf_file *file)
{
    /* libdw would do this too, but goes on without a section for which it gets no memory. */
    elf_file_unpack(file);

    Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
    shortage_check(file->path);
    return dwarf;
}

/* libdw learns from a descriptor in which folder the other files lie. */
Dwarf *elf_file_begin_linked_dwarf(const struct elf_file *file, struct elf_file **copy)
{
    CLEANUP(descriptor_close) int fd = shortage_open_regular(file->path);

    *copy = map_descriptor(fd, file->path, false);

    bool is_same = *copy && (*copy)->inode == file->inode && (*copy)->changed_at == file->changed_at;
    Dwarf *dwarf = is_same ? elf_file_begin_dwarf(*copy) : NULL;
    let_go(*copy);
    return dwarf;
}

/* Old versions of perf pad every id to 20 bytes. */
bool elf_file_is_build(const struct elf_file *file, struct slice build_id)
{
    return file->build_id.len && file->build_id.len <= build_id.len &&
           slice_equal(file->build_id, slice_head(build_id, file->build_id.len));
}

const char *elf_file_section_name(const struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names = 0;
    const char *name = gelf_getshdr(section, header) && !elf_getshdrstrndx(file->elf, &names)
                           ? elf_strptr(file->elf, names, header->sh_name)
                           : NULL;

    return name ? name : "";
}

Elf_Scn *elf_file_find_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;

    while ((section = elf_nextscn(file->elf, section)) &&
           strcmp(elf_file_section_name(file, section, header), name) != 0)
        continue;
    return section;
}

struct slice elf_file_bytes_of(Elf_Scn *section)
{
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;

    return data && data->d_buf ? (struct slice){ data->d_buf, data->d_size } : SLICE("");
}

struct slice elf_file_section_bytes(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;

    return elf_file_bytes_of(elf_file_find_section(file, name, &header));
}

bool elf_file_has_lines(const struct elf_file *file)
{
    GElf_Shdr header;

    return (elf_file_find_section(file, ".debug_line", &header) ||
            elf_file_find_section(file, ".zdebug_line", &header)) &&
           header.sh_type != SHT_NOBITS;
}

bool elf_file_lacks_code(const struct elf_file *file)
{
    GElf_Shdr header;

    return elf_file_find_section(file, ".text", &header) && header.sh_type == SHT_NOBITS;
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

/* Whether a loader would map the segment with this length, with one of the sizes that pages have. */
static bool fills_mapping(const GElf_Phdr *segment, uint64_t len, uint64_t *first_page)
{
    for (uint64_t page = 4 * KIB; page <= 64 * KIB; page *= 4) {
        *first_page = segment->p_vaddr & -page;
        if (((segment->p_vaddr + segment->p_memsz + page - 1) & -page) - *first_page == len)
            return true;
    }
    return false;
}

bool elf_file_place_mapping(const struct elf_file *file, uint64_t offset, uint64_t len, uint64_t *address)
{
    GElf_Phdr segment, code = { 0 };
    size_t loaded = 0, executable = 0;
    bool is_first = false;

    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        loaded += segment.p_type == PT_LOAD;
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X) {
            code = segment;
            is_first = loaded == 1;
            executable++;
        }
    }
    if (executable != 1)
        return false;
    /* eu-strip keeps the binary's offsets, and objcopy at least that of the first segment. */
    if (code.p_filesz == code.p_memsz || (is_first && !code.p_offset)) {
        *address = offset - code.p_offset + code.p_vaddr;
        return true;
    }
    return fills_mapping(&code, len, address);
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
