/* Code that a recording has mapped: a binary, the kernel, or a JIT's output. Its symbols are loaded when
 * first needed, and never from a file whose build id differs from the recorded one. */
#pragma once

#include <elfutils/libdw.h>
#include <pthread.h>

#include "base/buffer.h"
#include "symbols/address_table.h"
#include "symbols/debug_search.h"

enum image_kind {
    IMAGE_FILE,
    IMAGE_JIT,
    IMAGE_KERNEL,
    IMAGE_KERNEL_MODULE, /* has its symbols from the kernel's table */
    IMAGE_GENERATED,     /* one function of the kernel, such as a BPF program, which the path names */
};

struct image {
    /* Set before the first look-up. */
    enum image_kind kind;
    const char *path; /* as perf prints it */
    struct slice build_id;
    const char *anchor; /* of the kernel: a symbol, and where it lay */
    uint64_t anchor_address;
    bool is_of_this_machine; /* going by the kernel's release, for want of a build id */
    time_t recorded_at;      /* likewise: a file that is younger is another build; 0 if not known */
    struct image *kernel;    /* of a module */
    const struct debug_paths *paths;

    pthread_mutex_t lock; /* guards the rest */
    bool is_loaded, is_found;
    struct elf_file *binary, *detached;
    struct address_table symbols;
    uint64_t shift; /* of a vmlinux, at run time */
    Dwarf_CFI *frames;
    Dwarf *debug_frames;
};

void image_init(struct image *image, enum image_kind kind, const char *path, const struct debug_paths *paths);
void image_deinit(struct image *image);

/* `place` is an offset in a file, and otherwise a run-time address. Any thread may call these. */

enum image_answer {
    IMAGE_SYMBOL,
    IMAGE_NO_SYMBOL, /* at that place */
    IMAGE_MISSING,   /* the image itself is not to be had */
};

/* Appends the name of the symbol at `place`, if there is one, and sets the offset into it. */
enum image_answer image_append_symbol(struct image *image, uint64_t place, struct buffer *out,
                                      uint64_t *offset);

/* The unwinding rules there, which the caller frees; or NULL. */
Dwarf_Frame *image_find_frame(struct image *image, uint64_t place);
