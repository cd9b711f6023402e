#include "symbols/image.h"

#include <fcntl.h>

#include "base/descriptor.h"
#include "symbols/demangle.h"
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
    elf_file_close(image->binary);
    elf_file_close(image->detached);
    pthread_mutex_destroy(&image->lock);
}

/* Old versions of perf pad every id to 20 bytes. */
static bool is_recorded_build(const struct image *image, const struct elf_file *file)
{
    return file && (!image->build_id.len ||
                    (file->build_id.len &&
                     slice_equal(file->build_id, slice_head(image->build_id, file->build_id.len))));
}

static void take_if_recorded(struct image *image, struct elf_file *file)
{
    if (!image->binary && is_recorded_build(image, file))
        image->binary = file;
    else
        elf_file_close(file);
}

/* With no id to go by, a copy in the cache may be of any age, and a file may have been rebuilt. What the
 * user has brought is believed. */
static bool is_plausible(const struct image *image, const struct elf_file *file)
{
    if (slice_ends_with(slice_from_string(file->path), "/elf"))
        return false;
    return !image->recorded_at || strcmp(file->path, image->path) != 0 ||
           file->changed_at <= image->recorded_at;
}

static void find_binary(struct image *image)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    bool is_vdso = !strcmp(image->path, "[vdso]");
    elf_file_vector builds = { 0 };

    debug_search_builds(image->paths, image->path, &builds);
    vector_for_each (build, &builds) {
        if (image->build_id.len || is_plausible(image, *build))
            take_if_recorded(image, *build);
        else
            elf_file_close(*build);
    }
    vector_deinit(&builds);
    if (!image->binary && image->build_id.len)
        take_if_recorded(image, elf_file_open(debug_search_cached(image->paths, image->build_id,
                                                                  is_vdso ? "vdso" : "elf", &path)));
    if (!image->binary && is_vdso && (image->build_id.len || image->is_of_this_machine))
        take_if_recorded(image, elf_file_of_own_vdso());
}

static void load_file(struct image *image)
{
    find_binary(image);
    image->is_found = image->binary;
    if (!image->binary)
        return;
    if (!elf_file_section(image->binary, SHT_SYMTAB))
        image->detached = debug_search_detached(image->paths, image->path, image->binary);
    address_table_load_elf(&image->symbols, image->detached ? image->detached : image->binary);
    if (image->detached && !image->symbols.symbols.len)
        address_table_load_elf(&image->symbols, image->binary);
    address_table_add_plt(&image->symbols, image->binary);
    image->frames = dwarf_getcfi_elf(image->binary->elf);
}

static bool is_running_kernel(const struct image *image)
{
    static const char path[] = "/sys/kernel/notes";
    char notes[4 * KIB];

    if (!image->build_id.len)
        return image->is_of_this_machine;

    CLEANUP(descriptor_close) int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t len = fd < 0 ? -1 : descriptor_read_at(fd, 0, notes, sizeof(notes));
    shortage_check(path);
    return len > 0 && memmem(notes, (size_t)len, image->build_id.data, MIN_OF(image->build_id.len, 16));
}

static bool load_kallsyms(struct image *image, const char *path)
{
    return address_table_load_kallsyms(&image->symbols, path, image->anchor, image->anchor_address);
}

static void load_kernel(struct image *image)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };
    const struct debug_paths *paths = image->paths;

    if (paths->vmlinux && !paths->kallsyms)
        take_if_recorded(image, elf_file_open(paths->vmlinux));
    if (image->binary) {
        address_table_load_elf(&image->symbols, image->binary);
        vector_for_each (symbol, &image->symbols.symbols) {
            if (image->anchor_address &&
                (!strcmp(symbol->name, image->anchor) ||
                 (!image->shift && symbol == image->symbols.symbols.items && symbol->start >> 62)))
                image->shift = image->anchor_address - symbol->start;
        }
        image->is_found = true;
        return;
    }
    image->is_found =
        paths->kallsyms
            ? load_kallsyms(image, paths->kallsyms)
            : (is_running_kernel(image) && load_kallsyms(image, "/proc/kallsyms")) ||
                  (image->build_id.len &&
                   load_kallsyms(image, debug_search_cached(paths, image->build_id, "kallsyms", &path)));
}

static void load_jit_map(struct image *image)
{
    CLEANUP(buffer_deinit) struct buffer path = { 0 };

    buffer_printf(&path, "%s%s", image->paths->symfs ? image->paths->symfs : "", image->path);
    image->is_found = address_table_load_jit_map(&image->symbols, buffer_string(&path));
}

static void load(struct image *image)
{
    pthread_mutex_lock(&image->lock);
    if (!image->is_loaded) {
        shortage_watch();
        (image->kind == IMAGE_KERNEL ? load_kernel
         : image->kind == IMAGE_JIT  ? load_jit_map
                                     : load_file)(image);
        shortage_check(image->path);
    }
    image->is_loaded = true;
    pthread_mutex_unlock(&image->lock);
}

static bool to_address(struct image *image, uint64_t *place)
{
    bool is_known = image->is_found;

    *place -= image->shift;
    if (is_known && image->kind == IMAGE_FILE) {
        pthread_mutex_lock(&image->lock);
        is_known = elf_file_code_at_offset(image->binary, *place, place);
        pthread_mutex_unlock(&image->lock);
    }
    return is_known;
}

enum image_answer image_append_symbol(struct image *image, uint64_t place, struct buffer *out,
                                      uint64_t *offset)
{
    if (image->kind == IMAGE_GENERATED) {
        buffer_append_string(out, image->path);
        *offset = place - image->anchor_address;
        return IMAGE_SYMBOL;
    }
    if (image->kind == IMAGE_KERNEL_MODULE)
        image = image->kernel;
    load(image);

    const struct address_symbol *symbol =
        to_address(image, &place) ? address_table_find(&image->symbols, place) : NULL;
    if (!symbol)
        return image->is_found ? IMAGE_NO_SYMBOL : IMAGE_MISSING;
    if (image->kind == IMAGE_FILE)
        demangle_append(out, slice_from_string(symbol->name), false);
    else
        buffer_append_string(out, symbol->name);
    *offset = place - symbol->start;
    return IMAGE_SYMBOL;
}

Dwarf_Frame *image_find_frame(struct image *image, uint64_t place)
{
    Dwarf_Frame *frame = NULL;

    if (image->kind != IMAGE_FILE)
        return NULL;
    load(image);
    if (!to_address(image, &place))
        return NULL;
    pthread_mutex_lock(&image->lock);
    if (!image->frames || dwarf_cfi_addrframe(image->frames, place, &frame)) {
        /* Go, and code built without unwind tables, has only .debug_frame. */
        if (!image->debug_frames)
            image->debug_frames = elf_file_begin_dwarf(image->detached ? image->detached : image->binary);

        Dwarf_CFI *others = image->debug_frames ? dwarf_getcfi(image->debug_frames) : NULL;
        if (!others || dwarf_cfi_addrframe(others, place, &frame))
            frame = NULL;
    }
    memory_check_errno();
    pthread_mutex_unlock(&image->lock);
    return frame;
}
