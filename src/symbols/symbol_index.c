#include "symbols/symbol_index.h"

#include "base/hash.h"
#include "symbols/demangle.h"

void symbol_index_deinit(struct symbol_index *index)
{
    vector_deinit(&index->symbols);
    vector_deinit(&index->firsts);
    id_map_deinit(&index->buckets);
    arena_deinit(&index->names);
}

/* One table has `f@@VERSION` where the other has `f`. */
static struct slice without_version(struct slice name)
{
    return slice_ends_with(name, "@plt") ? name : slice_take_until(&name, '@');
}

static void add_name(struct symbol_index *index, struct slice name, const GElf_Sym *entry)
{
    uint32_t bucket = id_map_intern(&index->buckets, hash_slice(name), (uint32_t)index->firsts.len + 1) - 1;

    if (bucket == index->firsts.len)
        vector_push(&index->firsts, 0);
    vector_push(&index->symbols, (struct symbol){ arena_copy(&index->names, name), entry->st_value,
                                                  entry->st_size, index->firsts.items[bucket] });
    index->firsts.items[bucket] = (uint32_t)index->symbols.len;
}

static void add_table(struct symbol_index *index, const struct elf_file *file, Elf_Scn *section)
{
    CLEANUP(buffer_deinit) struct buffer plain = { 0 };
    Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    GElf_Shdr header;
    GElf_Ehdr file_header;
    GElf_Sym entry;

    if (!data || !gelf_getshdr(section, &header) || !gelf_getehdr(file->elf, &file_header))
        return;
    for (int i = 0; gelf_getsym(data, i, &entry); i++) {
        const char *printed = elf_strptr(file->elf, header.sh_link, entry.st_name);
        int type = GELF_ST_TYPE(entry.st_info);

        if (!printed || !*printed || entry.st_shndx == SHN_UNDEF ||
            (type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_NOTYPE))
            continue;
        /* The low bit marks Thumb code. */
        if (file_header.e_machine == EM_ARM)
            entry.st_value &= ~(uint64_t)1;

        struct slice name = without_version(slice_from_string(printed));
        add_name(index, name, &entry);
        plain.len = 0;
        demangle_append(&plain, name, false);
        if (!slice_equal(buffer_slice(&plain), name))
            add_name(index, buffer_slice(&plain), &entry);
    }
}

void symbol_index_add(struct symbol_index *index, const struct elf_file *file)
{
    add_table(index, file, elf_file_section(file, SHT_SYMTAB));
    add_table(index, file, elf_file_section(file, SHT_DYNSYM));
}

const struct symbol *symbol_index_find(const struct symbol_index *index, struct slice name,
                                       const struct symbol *after)
{
    name = without_version(name);

    uint32_t bucket = after ? 0 : id_map_get(&index->buckets, hash_slice(name));
    uint32_t next = after ? after->next : bucket ? index->firsts.items[bucket - 1] : 0;
    while (next && !slice_equal(index->symbols.items[next - 1].name, name))
        next = index->symbols.items[next - 1].next;
    return next ? &index->symbols.items[next - 1] : NULL;
}
