#include "symbols/plt_stubs.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/bytes.h"
#include "base/id_map.h"

#define X86_STUB_MAX 16
#define ARM_STUB_MAX 24
#define ARM_BTI_C 0xd503245f
#define ARM_PUSH_X16_X30 0xa9bf7bf0 /* only in the table's header */

struct stub {
    uint64_t start, end, slot;
    const char *callee;
    uint64_t resolver; /* of an IFUNC in the same binary, whose relocation has no symbol */
};

struct stubs {
    VECTOR(struct stub) all;
    struct id_map by_slot, by_resolver; /* an index plus 1 */
};

/* The slot of a stub that starts at `address`, or 0. */
static uint64_t x86_slot(struct slice code, uint64_t address)
{
    struct slice rest = code;

    slice_cut_prefix(&rest, "\xf3\x0f\x1e\xfa"); /* endbr64 */
    if (slice_starts_with(rest, "\x41\xbb"))     /* mold's mov $INDEX, %r11d */
        rest = slice_skip(rest, MIN_OF(rest.len, 6));
    slice_cut_prefix(&rest, "\xf2");                          /* bnd */
    if (!slice_cut_prefix(&rest, "\xff\x25") || rest.len < 4) /* jmp *DISTANCE(%rip) */
        return 0;
    return address + (code.len - rest.len) + 4 + (uint64_t)(int32_t)number_at(rest, 0, 4);
}

/* The same, for `adrp x16, PAGE` and `ldr x17, [x16, OFFSET]`. */
static uint64_t arm_slot(struct slice code, uint64_t address)
{
    size_t skipped = number_at(code, 0, 4) == ARM_BTI_C ? 4 : 0;
    uint64_t adrp = number_at(code, skipped, 4), ldr = number_at(code, skipped + 4, 4);
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3), sign = 1 << 20;

    if ((adrp & 0x9f00001f) != 0x90000010 || (ldr & 0xffc003ff) != 0xf9400211)
        return 0;
    return (((address + skipped) >> 12) + (pages ^ sign) - sign) * 4096 + (ldr >> 10 & 0xfff) * 8;
}

static void find_stubs(struct stubs *stubs, struct slice code, uint64_t address, bool is_arm)
{
    for (size_t at = 0; at < code.len; at += is_arm ? 4 : 8) {
        uint64_t start = address + at, slot = (is_arm ? arm_slot : x86_slot)(slice_skip(code, at), start);
        struct stub *last = stubs->all.len ? vector_last(&stubs->all) : NULL;

        if (!slot || (last && last->slot == slot) ||
            (is_arm && number_at(code, at - 4, 4) == ARM_PUSH_X16_X30))
            continue;
        if (last && last->start < start)
            last->end = MIN_OF(last->end, start);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): vector_push() makes room */
        vector_push(&stubs->all,
                    (struct stub){ start, start + MIN_OF(code.len - at, is_arm ? ARM_STUB_MAX : X86_STUB_MAX),
                                   slot });
        id_map_intern(&stubs->by_slot, slot, (uint32_t)stubs->all.len);
    }
}

/* Returns the number of stubs that it has settled, and stops at `wanted`. It reads from the end, as a large
 * binary has a million relocations without a symbol first. */
static size_t read_relocations(struct stubs *stubs, const struct elf_file *binary, Elf_Scn *section,
                               size_t wanted)
{
    Elf_Data *data = elf_getdata(section, NULL);
    GElf_Shdr header, symbols = { 0 };
    Elf_Scn *table = gelf_getshdr(section, &header) ? elf_getscn(binary->elf, header.sh_link) : NULL;
    Elf_Data *entries = gelf_getshdr(table, &symbols) ? elf_getdata(table, NULL) : NULL;
    size_t settled = 0;

    for (size_t i = data ? data->d_size / gelf_fsize(binary->elf, ELF_T_RELA, 1, EV_CURRENT) : 0;
         i-- > 0 && settled < wanted;) {
        GElf_Rela relocation;
        GElf_Sym entry;
        uint32_t index =
            gelf_getrela(data, (int)i, &relocation) ? id_map_get(&stubs->by_slot, relocation.r_offset) : 0;

        if (!index)
            continue;
        settled++;

        struct stub *stub = &stubs->all.items[index - 1];
        uint64_t type = GELF_R_TYPE(relocation.r_info), symbol = GELF_R_SYM(relocation.r_info);
        if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE) {
            stub->resolver = (uint64_t)relocation.r_addend;
            id_map_intern(&stubs->by_resolver, stub->resolver, index);
        } else if (symbol && gelf_getsym(entries, (int)symbol, &entry)) {
            stub->callee = elf_strptr(binary->elf, symbols.sh_link, entry.st_name);
        }
    }
    return settled;
}

static void name_by_relocations(struct stubs *stubs, const struct elf_file *binary)
{
    size_t wanted = stubs->by_slot.len, count = 0;
    GElf_Shdr header;

    elf_getshdrnum(binary->elf, &count);
    while (count-- > 0 && wanted) {
        Elf_Scn *section = elf_getscn(binary->elf, count);

        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
            wanted -= read_relocations(stubs, binary, section, wanted);
    }
}

static bool has_unnamed_ifunc(const struct stubs *stubs)
{
    vector_for_each (stub, &stubs->all) {
        if (stub->resolver && !stubs->all.items[id_map_get(&stubs->by_resolver, stub->resolver) - 1].callee)
            return true;
    }
    return false;
}

/* An IFUNC's symbol has the address of its resolver. Of several, the public one has the fewest underscores.
 */
static void name_ifuncs(struct stubs *stubs, const struct elf_file *file, uint32_t table_type)
{
    Elf_Scn *section = has_unnamed_ifunc(stubs) ? elf_file_section(file, table_type) : NULL;
    GElf_Shdr header;
    Elf_Data *data = gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;

    for (int i = 0; data && gelf_getsym(data, i, &entry); i++) {
        uint32_t index = GELF_ST_TYPE(entry.st_info) == STT_GNU_IFUNC
                             ? id_map_get(&stubs->by_resolver, entry.st_value)
                             : 0;
        const char *name = index ? elf_strptr(file->elf, header.sh_link, entry.st_name) : NULL;

        if (!name)
            continue;

        const char **callee = &stubs->all.items[index - 1].callee;
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the index is that of a stub */
        if (!*callee || strspn(name, "_") < strspn(*callee, "_"))
            *callee = name;
    }
}

static void add_stub(struct address_table *table, const struct stubs *stubs, const struct stub *stub,
                     struct buffer *name)
{
    /* Stubs may share a slot or a resolver, and only the first of them has got the name. */
    const struct stub *named = &stubs->all.items[id_map_get(&stubs->by_slot, stub->slot) - 1];

    if (named->resolver)
        named = &stubs->all.items[id_map_get(&stubs->by_resolver, named->resolver) - 1];

    struct slice callee = slice_from_string(named->callee ? named->callee : "");
    name->len = 0;
    if (callee.len)
        buffer_append(name, slice_take_until(&callee, '@'));
    else if (named->resolver)
        buffer_printf(name, "*ABS*+0x%" PRIx64, named->resolver);
    else
        return;
    buffer_append_string(name, "@plt");
    address_table_add(table, stub->start, stub->end - stub->start, buffer_slice(name));
}

void plt_stubs_add(struct address_table *table, const struct elf_file *binary, const struct elf_file *symbols)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    struct stubs stubs = { 0 };
    GElf_Ehdr file_header;
    GElf_Shdr header;
    unsigned machine = gelf_getehdr(binary->elf, &file_header) ? file_header.e_machine : EM_NONE;

    for (Elf_Scn *section = NULL; (section = elf_nextscn(binary->elf, section));) {
        struct slice title = slice_from_string(elf_file_section_name(binary, section, &header));

        if (!slice_starts_with(title, ".plt") && !slice_is(title, ".iplt"))
            continue;
        /* _init has no size, and would reach over the code that gets no name. */
        address_table_end_before(table, header.sh_addr);
        if (machine == EM_X86_64 || machine == EM_AARCH64)
            find_stubs(&stubs, elf_file_bytes_of(section), header.sh_addr, machine == EM_AARCH64);
    }
    name_by_relocations(&stubs, binary);
    name_ifuncs(&stubs, binary, SHT_DYNSYM);
    name_ifuncs(&stubs, symbols, SHT_SYMTAB);
    vector_for_each (stub, &stubs.all)
        add_stub(table, &stubs, stub, &name);
    if (stubs.all.len)
        address_table_settle(table);
    vector_deinit(&stubs.all);
    id_map_deinit(&stubs.by_slot);
    id_map_deinit(&stubs.by_resolver);
}
