#include "symbols/image.h"

#include <inttypes.h>

#include "symbols/demangle.h"
#include "symbols/kernel_symbols.h"
#include "symbols/mini_debug.h"
#include "symbols/plt_stubs.h"
#include "symbols/recorded_binary.h"
#include "symbols/shortage.h"

void image_init(struct image *image, enum image_kind kind, const char *path, const struct debug_paths *paths)
{
    *image = (struct image){ kind, path, SLICE(""), "_text", .paths = paths };
    pthread_mutex_init(&image->lock, NULL);
}

void image_deinit(struct image *image)
{
    dwarf_cfi_end(image->frames);
    dwarf_end(image->debug_frames);
    address_table_deinit(&image->symbols);
    vector_deinit(&image->code);
    elf_file_close(image->binary);
    elf_file_close(image->detached);
    elf_file_close(image->mini_debug);
    file_fault_deinit(&image->fault);
    if (image->kind == IMAGE_JIT_DUMP)
        jit_dump_destroy(image->dump);
    pthread_mutex_destroy(&image->lock);
}

static void load_stripped(struct image *image)
{
    image->detached = debug_search_detached(image->paths, image->path, image->binary, false, &image->fault);
    if (image->detached && address_table_load_elf(&image->symbols, image->detached))
        return;
    if (image->detached && elf_file_section(image->detached, SHT_SYMTAB))
        file_fault_set(&image->fault, FAULT_DAMAGED_DEBUG_FILE, image->detached->path);
    address_table_load_elf(&image->symbols, image->binary);
    image->mini_debug = mini_debug_open(image->binary, &image->fault);
    if (image->mini_debug)
        address_table_load_elf(&image->symbols, image->mini_debug);
}

static void find_code_and_frames(struct image *image)
{
    const struct elf_file *debug = image->detached ? image->detached : image->binary;
    GElf_Shdr header;
    GElf_Phdr segment;

    image->has_debug_frames = elf_file_find_section(debug, ".debug_frame", &header) ||
                              elf_file_find_section(debug, ".zdebug_frame", &header);
    if (image->lacks_code)
        return;
    for (int i = 0; gelf_getphdr(image->binary->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            vector_push(&image->code, segment);
    }
    image->frames = dwarf_getcfi_elf(image->binary->elf);
    if (image->frames)
        image->short_rules = short_rules_of(image->binary);
}

static void load_file(struct image *image)
{
    uint64_t address = 0;

    image->binary =
        recorded_binary_find(image->paths, image->path, image->build_id, &image->provenance, &image->fault);
    if (!image->binary)
        return;
    image->lacks_code = elf_file_lacks_code(image->binary);
    if (image->lacks_code &&
        !elf_file_place_mapping(image->binary, image->mapped_start, image->mapped_len, &address))
        return;
    image->shift = image->lacks_code ? image->mapped_start - address : 0;
    image->is_found = true;
    if (elf_file_section(image->binary, SHT_SYMTAB))
        address_table_load_elf(&image->symbols, image->binary);
    else
        load_stripped(image);
    plt_stubs_add(&image->symbols, image->binary, image->detached ? image->detached : image->binary);
    find_code_and_frames(image);
}

static bool load_vmlinux(struct image *image)
{
    struct elf_file *file = elf_file_open(image->paths->vmlinux);

    if (!file || (image->build_id.len && !elf_file_is_build(file, image->build_id))) {
        elf_file_close(file);
        return false;
    }
    image->binary = file;
    address_table_load_elf(&image->symbols, file);
    vector_for_each (symbol, &image->symbols.symbols) {
        /* An alias may have taken the anchor's place, and then it is the first symbol in kernel space. */
        if (image->anchor_address &&
            (!strcmp(symbol->name, image->anchor) ||
             (!image->shift && symbol == image->symbols.symbols.items && symbol->start >> 62)))
            image->shift = image->anchor_address - symbol->start;
    }
    return true;
}

static void load_kernel(struct image *image)
{
    const struct debug_paths *paths = image->paths;
    struct kernel_layout layout = { image->anchor, image->anchor_address, image->mapped_len };

    image->is_found = (paths->vmlinux && !paths->kallsyms && load_vmlinux(image)) ||
                      kernel_symbols_load(&image->symbols, paths, image->build_id, image->provenance.origin,
                                          layout, &image->has_moved);
}

/* A vmlinux has no modules, and so is no reason for a warning about them. */
static void load_kernel_module(struct image *image)
{
    const struct image *kernel = image->kernel;

    image->is_found =
        kernel->is_found &&
        (kernel->binary || kernel_symbols_have_module_at(
                               &kernel->symbols, kernel_symbols_module_key(slice_from_string(image->path)),
                               image->mapped_start, image->mapped_len, kernel->has_moved));
}

static void load_jit_map(struct image *image)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    const char *symfs = image->paths->symfs;
    int pid = image->provenance.pids[0];

    /* A container has a /tmp and pids of its own. */
    if (!symfs && provenance_is_running(&image->provenance, pid)) {
        buffer_printf(&path, "/proc/%d/root/tmp/perf-%d.map", pid, provenance_inner_pid(pid));
        image->is_found = address_table_load_jit_map(&image->symbols, buffer_string(&path));
    }
    path.len = 0;
    buffer_printf(&path, "%s%s", symfs ? symfs : "", image->path);
    if (!image->is_found)
        image->is_found = address_table_load_jit_map(&image->symbols, buffer_string(&path));
}

void image_load(struct image *image)
{
    static void (*const loaders[])(struct image *) = {
        [IMAGE_FILE] = load_file,
        [IMAGE_JIT] = load_jit_map,
        [IMAGE_KERNEL] = load_kernel,
        [IMAGE_KERNEL_MODULE] = load_kernel_module,
    };

    if (LIKELY(image->is_loaded))
        return;
    pthread_mutex_lock(&image->lock);
    if (!image->is_loaded) {
        shortage_watch();
        loaders[image->kind](image);
        shortage_check(image->path);
    }
    image->is_loaded = true;
    pthread_mutex_unlock(&image->lock);
}

static bool to_address(const struct image *image, uint64_t *place)
{
    *place -= image->shift;
    if (!image->is_found || image->kind != IMAGE_FILE || image->lacks_code)
        return image->is_found;
    vector_for_each (segment, &image->code) {
        if (*place - segment->p_offset < segment->p_filesz) {
            *place += segment->p_vaddr - segment->p_offset;
            return true;
        }
    }
    return false;
}

static const struct address_symbol *find_symbol(struct image *image, uint64_t *place)
{
    bool is_module = image->kind == IMAGE_KERNEL_MODULE;

    if (is_module)
        image_load(image->kernel);
    image_load(image);

    struct image *owner = is_module ? image->kernel : image;
    const struct address_symbol *symbol =
        image->is_found && to_address(owner, place) ? address_table_find(&owner->symbols, *place) : NULL;
    if (symbol && is_module)
        return symbol->module == kernel_symbols_module_key(slice_from_string(image->path)) ? symbol : NULL;
    /* A module that the recording does not list can only be named by symbols of the same boot. */
    return symbol && symbol->module && image->has_moved ? NULL : symbol;
}

bool image_find_function(struct image *image, uint64_t *place)
{
    uint64_t address = *place;

    if (image->kind == IMAGE_GENERATED || image->kind == IMAGE_JIT_DUMP || image->dump)
        return false;
    *place = (uintptr_t)find_symbol(image, &address);
    return true;
}

enum image_answer image_append_symbol(struct image *image, uint64_t place, struct buffer *out,
                                      uint64_t *offset)
{
    if (image->kind == IMAGE_GENERATED) {
        buffer_append_string(out, image->path);
        *offset = place - image->anchor_address;
        return IMAGE_SYMBOL;
    }
    if (image->kind == IMAGE_JIT_DUMP) {
        struct jit_answer found = jit_dump_find(image->dump, place, false);

        demangle_append(out, slice_from_string(found.name), false);
        *offset = found.offset;
        return *found.name ? IMAGE_SYMBOL : IMAGE_NO_SYMBOL;
    }

    const struct address_symbol *symbol = find_symbol(image, &place);
    if (!symbol)
        return image->is_found || (image->dump && jit_dump_is_in_use(image->dump)) ? IMAGE_NO_SYMBOL
                                                                                   : IMAGE_MISSING;
    if (image->kind == IMAGE_FILE)
        demangle_append(out, slice_from_string(symbol->name), false);
    else
        buffer_append_string(out, symbol->name);
    *offset = place - symbol->start;
    return IMAGE_SYMBOL;
}

void image_note_faults(struct image *image, enum image_answer answer, struct name_table *names,
                       struct outcome *outcome)
{
    file_fault_note(&image->fault, names, outcome);
    if (image->dump)
        jit_dump_note_fault(image->dump, answer != IMAGE_SYMBOL, names, outcome);
}

void image_prepare_source(struct image *image, enum image_answer answer, bool shows_full_paths,
                          struct name_table *names, struct frame *frame)
{
    CLEANUP(buffer_deinit) struct buffer source = { 0 };

    /* Whatever lies at the path of a missing file is another build, and has the wrong lines. */
    if (answer == IMAGE_MISSING || image->kind == IMAGE_JIT_DUMP)
        frame->flags |= FRAME_HAS_FINAL_SOURCE | FRAME_HAS_NO_BINARY;
    else if (image->kind == IMAGE_FILE)
        frame->binary = name_table_intern(names, slice_from_string(image->binary->path));
    if (image->kind != IMAGE_JIT_DUMP)
        return;

    struct jit_answer found =
        jit_dump_find(image->dump, frame->code.address, frame->flags & FRAME_IS_RETURN_ADDRESS);
    if (found.file) {
        buffer_printf(&source, "%s:%" PRIu32,
                      shows_full_paths ? found.file : slice_base_name(slice_from_string(found.file)).data,
                      found.line);
        frame_set_source(names, frame, buffer_slice(&source));
    }
}

struct short_rule image_find_short_rule(struct image *image, const struct unwind_machine *machine,
                                        uint64_t place)
{
    image_load(image);
    if (!to_address(image, &place))
        return (struct short_rule){ RULE_NONE };

    struct short_rule rule = image->frames ? short_rules_find(&image->short_rules, machine, place)
                                           : (struct short_rule){ RULE_NONE };
    return rule.kind == RULE_NONE && image->has_debug_frames ? (struct short_rule){ RULE_TOO_LONG } : rule;
}

Dwarf_Frame *image_find_frame(struct image *image, uint64_t place)
{
    Dwarf_Frame *frame = NULL;

    if (image->kind != IMAGE_FILE)
        return NULL;
    image_load(image);
    if (!to_address(image, &place))
        return NULL;
    pthread_mutex_lock(&image->lock);
    if (!image->frames || dwarf_cfi_addrframe(image->frames, place, &frame)) {
        /* Go, and code built without unwind tables, has only .debug_frame. */
        if (!image->debug_frames && image->has_debug_frames)
            image->debug_frames = elf_file_begin_dwarf(image->detached ? image->detached : image->binary);

        Dwarf_CFI *others = image->debug_frames ? dwarf_getcfi(image->debug_frames) : NULL;
        if (!others || dwarf_cfi_addrframe(others, place, &frame))
            frame = NULL;
    }
    memory_check_errno();
    pthread_mutex_unlock(&image->lock);
    return frame;
}
