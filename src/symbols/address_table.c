#include "symbols/address_table.h"

#include "base/search.h"
#include "symbols/demangle.h"
#include "symbols/text_file.h"

#define PAGE 4096

void address_table_deinit(struct address_table *table)
{
    vector_deinit(&table->symbols);
    arena_deinit(&table->names);
}

static void add(struct address_table *table, uint64_t start, uint64_t size, const char *name,
                unsigned binding)
{
    vector_push(&table->symbols, (struct address_symbol){ start, size, name, (uint8_t)binding });
}

struct address_symbol *address_table_add(struct address_table *table, uint64_t start, uint64_t size,
                                         struct slice name)
{
    add(table, start, size, arena_copy(&table->names, name).data, STB_GLOBAL);
    return vector_last(&table->symbols);
}

/* A stable radix sort. Every worker waits while a large binary loads, and qsort would be most of that time.
 */
static void sort_by_start(struct address_table *table)
{
    size_t len = table->symbols.len;
    uint64_t differing = 0;
    bool is_sorted = true;

    for (size_t i = 1; i < len; i++) {
        differing |= table->symbols.items[i].start ^ table->symbols.items[0].start;
        is_sorted &= table->symbols.items[i - 1].start <= table->symbols.items[i].start;
    }
    if (is_sorted)
        return;

    struct address_symbol *from = table->symbols.items, *to = memory_resize(NULL, len, sizeof(*to));
    for (int shift = 0; shift < 64; shift += 8) {
        size_t places[257] = { 0 };

        if (!(differing >> shift & 0xff))
            continue;
        for (size_t i = 0; i < len; i++)
            places[(from[i].start >> shift & 0xff) + 1]++;
        for (size_t digit = 1; digit < 256; digit++)
            places[digit] += places[digit - 1];
        for (size_t i = 0; i < len; i++)
            to[places[from[i].start >> shift & 0xff]++] = from[i];

        struct address_symbol *sorted = to;
        to = from;
        from = sorted;
    }
    free(to);
    table->symbols.items = from;
    table->symbols.capacity = len;
}

/* The variants of a C++ constructor or destructor, which are most aliases, demangle alike. */
static bool is_twin(const char *a, const char *b)
{
    size_t same = 0;

    while (a[same] && a[same] == b[same])
        same++;
    return same > 2 && !strncmp(a, "_Z", 2) && is_one_of(a[same - 1], "CD") && is_digit(a[same]) &&
           is_digit(b[same]) && !strcmp(a + same + 1, b + same + 1);
}

static bool is_better(const struct address_symbol *a, const struct address_symbol *b)
{
    CLEANUP(buffer_deinit) struct buffer a_name = { 0 };
    CLEANUP(buffer_deinit) struct buffer b_name = { 0 };

    if (!a->size != !b->size)
        return a->size;
    if ((a->binding == STB_WEAK) != (b->binding == STB_WEAK))
        return b->binding == STB_WEAK;
    if ((a->binding == STB_GLOBAL) != (b->binding == STB_GLOBAL))
        return a->binding == STB_GLOBAL;
    if (is_twin(a->name, b->name))
        return false;
    demangle_append(&a_name, slice_from_string(a->name), false);
    demangle_append(&b_name, slice_from_string(b->name), false);

    size_t a_underscores = strspn(buffer_string(&a_name), "_"),
           b_underscores = strspn(buffer_string(&b_name), "_");
    return a_underscores != b_underscores ? a_underscores < b_underscores : a_name.len > b_name.len;
}

/* A symbol with no size reaches to the next, so of several at one address only the last gets one. */
void address_table_settle(struct address_table *table)
{
    sort_by_start(table);

    struct address_symbol *symbols = table->symbols.items;
    size_t kept = 0, len = table->symbols.len;
    for (size_t i = 0; symbols && i < len; i++) {
        if (!symbols[i].size)
            symbols[i].size =
                i + 1 < len ? symbols[i + 1].start - symbols[i].start : PAGE + -symbols[i].start % PAGE;
        if (!kept || symbols[kept - 1].start != symbols[i].start)
            symbols[kept++] = symbols[i];
        else if (is_better(&symbols[i], &symbols[kept - 1]))
            symbols[kept - 1] = symbols[i];
    }
    table->symbols.len = kept;
}

void address_table_end_before(struct address_table *table, uint64_t address)
{
    size_t count = search_count(i, table->symbols.len, table->symbols.items[i].start < address);
    struct address_symbol *last = count ? &table->symbols.items[count - 1] : NULL;

    if (last)
        last->size = MIN_OF(last->size, address - last->start);
}

/* On Arm, names such as $x and $d.12 only mark where code or data begins. RISC-V appends its extensions. */
static bool is_mapping_symbol(const char *name)
{
    return name[0] == '$' && (!name[1] || !name[2] || (is_one_of(name[1], "adtx") && name[2] == '.') ||
                              !strncmp(name, "$xrv", 4));
}

static bool is_kept(const struct elf_file *file, const GElf_Sym *entry, const char *name)
{
    int type = GELF_ST_TYPE(entry->st_info), visibility = GELF_ST_VISIBILITY(entry->st_other);
    GElf_Shdr section;

    if (!name || !*name || is_mapping_symbol(name) || entry->st_shndx == SHN_UNDEF ||
        !gelf_getshdr(elf_getscn(file->elf, entry->st_shndx), &section) || !(section.sh_flags & SHF_ALLOC))
        return false;
    if (type == STT_NOTYPE) {
        const char *title = elf_file_section_name(file, elf_getscn(file->elf, entry->st_shndx), &section);

        return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
               (strstr(title, "text") || strstr(title, "data"));
    }
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

bool address_table_load_elf(struct address_table *table, const struct elf_file *file)
{
    static const uint32_t types[] = { SHT_SYMTAB, SHT_DYNSYM };
    GElf_Ehdr file_header;
    bool is_arm = gelf_getehdr(file->elf, &file_header) && file_header.e_machine == EM_ARM;
    size_t len_before = table->symbols.len;

    /* The first table has all that the second has. */
    for (size_t kind = 0; kind < ARRAY_LEN(types) && table->symbols.len == len_before; kind++) {
        Elf_Scn *section = elf_file_section(file, types[kind]);
        Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
        GElf_Shdr header;
        GElf_Sym entry;

        if (!data || !gelf_getshdr(section, &header))
            continue;
        for (int i = 0; gelf_getsym(data, i, &entry); i++) {
            const char *name = elf_strptr(file->elf, header.sh_link, entry.st_name);

            if (is_kept(file, &entry, name))
                add(table, entry.st_value & ~(uint64_t)is_arm, entry.st_size, name,
                    GELF_ST_BIND(entry.st_info));
        }
    }

    bool has_added = table->symbols.len > len_before;
    address_table_settle(table);
    return has_added;
}

bool address_table_load_jit_map(struct address_table *table, const char *path)
{
    CLEANUP(text_file_close) struct text_file file = { 0 };

    if (!text_file_open(&file, path))
        return false;
    while (text_file_next(&file)) {
        char *rest;
        uint64_t start = strtoull(file.line.data, &rest, 16), size = strtoull(rest, &rest, 16);
        struct slice name = slice_from_string(rest);

        if (size && slice_cut_prefix(&name, " "))
            address_table_add(table, start, size, name);
    }
    /* The part that is missing may have newer names for the same addresses. */
    if (text_file_has_failed(&file))
        table->symbols.len = 0;
    sort_by_start(table);
    return !text_file_has_failed(&file);
}

const struct address_symbol *address_table_find(const struct address_table *table, uint64_t address)
{
    size_t low = search_count(i, table->symbols.len, table->symbols.items[i].start <= address);
    /* A label or a smaller symbol may lie inside the one that holds the address. */
    for (size_t i = low; i-- > 0 && low - i <= 16;) {
        if (address - table->symbols.items[i].start < table->symbols.items[i].size)
            return &table->symbols.items[i];
    }
    return NULL;
}
