#include "symbols/address_table.h"

#include "base/search.h"
#include "input/input.h"
#include "symbols/demangle.h"
#include "symbols/shortage.h"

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

/* Stable. Every worker waits while a large binary loads, and qsort was most of that time. */
static void sort_by_start(struct address_table *table)
{
    size_t len = table->symbols.len;
    uint64_t differing = 0;

    vector_for_each (symbol, &table->symbols)
        differing |= symbol->start ^ table->symbols.items[0].start;
    if (!differing)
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
static void settle(struct address_table *table)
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

static const char *section_name(const struct elf_file *file, const GElf_Shdr *header)
{
    size_t names = 0;
    const char *name =
        elf_getshdrstrndx(file->elf, &names) ? NULL : elf_strptr(file->elf, names, header->sh_name);

    return name ? name : "";
}

static bool is_kept(const struct elf_file *file, const GElf_Sym *entry, const char *name)
{
    int type = GELF_ST_TYPE(entry->st_info), visibility = GELF_ST_VISIBILITY(entry->st_other);
    GElf_Shdr section;

    /* Names such as $x only mark a kind of code on Arm. */
    if (!name || !*name || (name[0] == '$' && strlen(name) <= 2) || entry->st_shndx == SHN_UNDEF ||
        !gelf_getshdr(elf_getscn(file->elf, entry->st_shndx), &section) || !(section.sh_flags & SHF_ALLOC))
        return false;
    if (type == STT_NOTYPE)
        return visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
               (strstr(section_name(file, &section), "text") || strstr(section_name(file, &section), "data"));
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
}

void address_table_load_elf(struct address_table *table, const struct elf_file *file)
{
    static const uint32_t types[] = { SHT_SYMTAB, SHT_DYNSYM };
    GElf_Ehdr file_header;
    bool is_arm = gelf_getehdr(file->elf, &file_header) && file_header.e_machine == EM_ARM;

    /* The first table has all that the second has. */
    for (size_t kind = 0; kind < ARRAY_LEN(types) && !table->symbols.len; kind++) {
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
        settle(table);
    }
}

static Elf_Scn *find_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = NULL;

    while ((section = elf_nextscn(file->elf, section)) &&
           !(gelf_getshdr(section, header) && !strcmp(section_name(file, header), name)))
        continue;
    return section;
}

void address_table_add_plt(struct address_table *table, const struct elf_file *binary)
{
    CLEANUP(buffer_deinit) struct buffer name = { 0 };
    GElf_Shdr plt, relocations, symbols;
    Elf_Scn *section = find_section(binary, ".rela.plt", &relocations);
    bool has_own_stubs = find_section(binary, ".plt.sec", &plt);
    GElf_Ehdr header;
    GElf_Rela relocation;
    GElf_Sym entry;

    if (!section || (!has_own_stubs && !find_section(binary, ".plt", &plt)) ||
        !gelf_getehdr(binary->elf, &header) ||
        !gelf_getshdr(elf_getscn(binary->elf, relocations.sh_link), &symbols))
        return;

    Elf_Data *data = elf_getdata(section, NULL),
             *entries = elf_getdata(elf_getscn(binary->elf, relocations.sh_link), NULL);
    uint64_t start = plt.sh_addr + (has_own_stubs ? 0 : header.e_machine == EM_AARCH64 ? 32 : 16);
    for (int i = 0; data && entries && gelf_getrela(data, i, &relocation); i++, start += 16) {
        const char *callee = gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &entry)
                                 ? elf_strptr(binary->elf, symbols.sh_link, entry.st_name)
                                 : NULL;

        name.len = 0;
        buffer_printf(&name, "%s@plt", callee ? callee : "");
        add(table, start, 16, arena_copy(&table->names, buffer_slice(&name)).data, STB_GLOBAL);
    }
    settle(table);
}

/* Call input_close() whatever the result. */
static bool open_regular_file(struct input *input, const char *path)
{
    uint64_t size;

    shortage_watch();

    struct error *error = input_size(path, &size) ? input_open_raw(input, path) : NULL;
    shortage_check(path);
    error_destroy(error);
    return input->text && !error;
}

static bool read_line(struct input *input, const char *path, struct buffer *line)
{
    bool has_line = source_read_line(input->text, line);

    if (input->text->error)
        shortage_check(path);
    return has_line;
}

/* Half a table would give the names of its last symbols to the addresses of the others. */
static bool is_read_whole(struct address_table *table, const struct input *input)
{
    if (input->text->error)
        table->symbols.len = 0;
    return !input->text->error;
}

bool address_table_load_jit_map(struct address_table *table, const char *path)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(input_close) struct input input = { 0 };

    if (!open_regular_file(&input, path))
        return false;
    while (read_line(&input, path, &line)) {
        char *rest;
        uint64_t start = strtoull(line.data, &rest, 16), size = strtoull(rest, &rest, 16);
        struct slice name = slice_from_string(rest);

        if (size && slice_cut_prefix(&name, " "))
            add(table, start, size, arena_copy(&table->names, name).data, STB_GLOBAL);
    }
    sort_by_start(table);
    return is_read_whole(table, &input);
}

bool address_table_load_kallsyms(struct address_table *table, const char *path, const char *anchor,
                                 uint64_t anchor_address)
{
    CLEANUP(buffer_deinit) struct buffer line = { 0 };
    CLEANUP(input_close) struct input input = { 0 };
    uint64_t shift = 0;

    if (!open_regular_file(&input, path))
        return false;
    while (read_line(&input, path, &line)) {
        struct slice rest = slice_trim_end(slice_from_string(line.data));
        uint64_t start = strtoull(slice_take_word(&rest).data, NULL, 16);
        struct slice type = slice_take_word(&rest), name = slice_take_word(&rest);

        if (slice_is(name, anchor) && anchor_address)
            shift = start - anchor_address;
        /* A module's symbols end in its name. They stay where they are, and are marked as local for that. */
        if (start && is_one_of(slice_first(type), "tTwWdDbB") && slice_first(name) != '$')
            add(table, start, 0, arena_copy(&table->names, name).data, rest.len ? STB_LOCAL : STB_GLOBAL);
    }
    vector_for_each (symbol, &table->symbols)
        symbol->start -= symbol->binding == STB_GLOBAL ? shift : 0;
    settle(table);
    return is_read_whole(table, &input) && table->symbols.len;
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
