#include "symbols/module.h"

#include "symbols/shortage.h"

/* Wherever a file is loaded, these bits of an address stay. */
#define PAGE_MASK 0xfff

enum fit {
    FIT_UNKNOWN,
    FIT_FOUND,
    FIT_CONTRADICTED,
};

void module_deinit(struct module *module)
{
    line_index_destroy(module->lines);
    symbol_index_deinit(&module->symbols);
    elf_file_close(module->binary);
    elf_file_close(module->detached);
    file_fault_deinit(&module->fault);
    *module = (struct module){ 0 };
}

/* Reads the printed address as an offset in the file or as a fixed address, if just one reading is code. */
static bool read_directly(const struct module *module, uint64_t printed, uint64_t *address)
{
    bool is_offset = elf_file_code_at_offset(module->binary, printed, address);

    if (!elf_file_has_fixed_code_at(module->binary, printed))
        return is_offset;
    if (is_offset && *address != printed)
        return false;
    *address = printed;
    return true;
}

static enum fit fit_by_offset(const struct module *module, const struct printed_address *frame,
                              uint64_t *address)
{
    const struct symbol *symbol = NULL;
    uint64_t direct = 0;
    bool is_direct = read_directly(module, frame->address, &direct), has_size = false;
    size_t fitting = 0;

    while ((symbol = symbol_index_find(&module->symbols, frame->symbol, symbol))) {
        uint64_t candidate = symbol->start + frame->offset;

        has_size |= symbol->size > 0;
        if ((symbol->size && frame->offset > symbol->size) || ((candidate ^ frame->address) & PAGE_MASK))
            continue;
        if (is_direct && candidate == direct) {
            *address = candidate;
            return FIT_FOUND;
        }
        fitting += !fitting || candidate != *address;
        *address = candidate;
    }
    if (fitting)
        return fitting == 1 ? FIT_FOUND : FIT_UNKNOWN;
    /* Some versions of perf print offsets that are no offsets. */
    return has_size && frame->offset <= UINT32_MAX ? FIT_CONTRADICTED : FIT_UNKNOWN;
}

static enum fit fit_by_name(const struct module *module, const struct printed_address *frame,
                            uint64_t *address)
{
    const struct symbol *symbol = NULL;
    enum fit fit = FIT_UNKNOWN;

    if (!read_directly(module, frame->address, address))
        return FIT_UNKNOWN;
    while ((symbol = symbol_index_find(&module->symbols, frame->symbol, symbol))) {
        if (*address - symbol->start <= symbol->size)
            return FIT_FOUND;
        fit = symbol->size ? FIT_CONTRADICTED : fit;
    }
    return fit;
}

static enum fit fit_of(const struct module *module, const struct printed_address *frame, uint64_t *address)
{
    if (frame->symbol.len)
        return frame->has_offset ? fit_by_offset(module, frame, address)
                                 : fit_by_name(module, frame, address);
    /* perf has no name for an address in a stripped binary, but it would have had one in any other. */
    return !elf_file_section(module->binary, SHT_SYMTAB) && read_directly(module, frame->address, address)
               ? FIT_FOUND
               : FIT_UNKNOWN;
}

bool module_locate(const struct module *module, const struct printed_address *frame, uint64_t *address)
{
    return module->state == MODULE_READY && fit_of(module, frame, address) == FIT_FOUND;
}

static void try_build(struct module *module, const struct debug_paths *paths, const char *path,
                      const struct printed_address *frames, size_t count)
{
    size_t named = 0, named_and_found = 0;
    uint64_t address = 0;

    if (!elf_file_has_lines(module->binary))
        module->detached = debug_search_detached(paths, path, module->binary, true, &module->fault);
    symbol_index_add(&module->symbols, module->binary);
    if (module->detached)
        symbol_index_add(&module->symbols, module->detached);
    shortage_check(path);

    module->state = MODULE_REBUILT;
    for (size_t i = 0; i < count; i++) {
        enum fit fit = fit_of(module, &frames[i], &address);

        if (fit == FIT_CONTRADICTED)
            return;
        named += frames[i].has_offset && !slice_ends_with(frames[i].symbol, "@plt");
        named_and_found += frames[i].has_offset && fit == FIT_FOUND;
    }
    module->lines =
        line_index_create((struct dwarf_files){ paths, path, module->binary,
                                                module->detached ? module->detached : module->binary },
                          &module->fault);
    if (!module->lines)
        module->state = MODULE_STRIPPED;
    else if (named_and_found || !named)
        module->state = MODULE_READY;
}

void module_init(struct module *module, const struct debug_paths *paths, const char *path, const char *binary,
                 const struct printed_address *frames, size_t count)
{
    elf_file_vector builds = { 0 };
    bool is_settled = false;

    *module = (struct module){ 0 };

    struct elf_file *known = binary ? elf_file_open(binary) : NULL;
    if (known)
        vector_push(&builds, known);
    else if (!binary)
        debug_search_builds(paths, path, &builds);
    vector_for_each (build, &builds) {
        struct module other = { .binary = *build };

        if (!is_settled)
            try_build(&other, paths, path, frames, count);
        /* The file at the module's own path goes first. Among the other builds, nothing can decide. */
        is_settled |= other.state == MODULE_READY && build == builds.items &&
                      !slice_ends_with(slice_from_string((*build)->path), "/elf");
        if (other.state == MODULE_READY && module->state == MODULE_READY) {
            module->state = MODULE_AMBIGUOUS;
            is_settled = true;
        } else if (other.state > module->state) {
            struct module worse = *module;

            *module = other;
            other = worse;
        }
        module_deinit(&other);
    }
    vector_deinit(&builds);
}
