/* Code that a recording has mapped: a binary, the kernel, or a JIT's output. Its symbols are loaded when
 * first needed, and never from a file that is known to be another than the recorded one. */
#pragma once

#include <elfutils/libdw.h>
#include <pthread.h>

#include "base/buffer.h"
#include "profile/frame.h"
#include "symbols/address_table.h"
#include "symbols/debug_search.h"
#include "symbols/jit_dump.h"
#include "symbols/short_rules.h"

enum image_kind {
    IMAGE_FILE,
    IMAGE_JIT,      /* anonymous memory, which a perf-PID.map may name */
    IMAGE_JIT_DUMP, /* the functions of a jitdump */
    IMAGE_KERNEL,
    IMAGE_KERNEL_MODULE, /* has its symbols from the kernel's table */
    IMAGE_GENERATED,     /* one function of the kernel, such as a BPF program, which the path names */
};

struct image {
    /* Set before the first look-up. A file needs no more than its path and, if known, its build id. */
    enum image_kind kind;
    const char *path; /* as perf prints it */
    struct slice build_id;
    const char *anchor; /* of the kernel: a symbol, and where it lay */
    uint64_t anchor_address;
    struct provenance provenance;
    /* The first place and the length of its first mapping. A debug file needs them to stand in for its
     * binary. */
    uint64_t mapped_start, mapped_len;
    struct image *kernel; /* of a module */
    const struct debug_paths *paths;

    /* Owned by an IMAGE_JIT_DUMP. The IMAGE_JIT of the same process gets it too, perhaps while it is in use.
     */
    struct jit_dump *_Atomic dump;

    pthread_mutex_t lock; /* guards the rest while it is loaded, and libdw's state afterwards */
    atomic_bool is_loaded;
    bool is_found;
    struct elf_file *binary, *detached, *mini_debug;
    struct file_fault fault;
    struct address_table symbols;
    uint64_t shift;         /* place less address, in a vmlinux or a debug file */
    bool lacks_code;        /* `binary` is a debug file */
    bool has_moved;         /* the kernel's symbols are of another boot */
    VECTOR(GElf_Phdr) code; /* the segments of `binary` */
    struct short_rules short_rules;
    bool has_debug_frames;
    Dwarf_CFI *frames;
    Dwarf *debug_frames;
};

void image_init(struct image *image, enum image_kind kind, const char *path, const struct debug_paths *paths);
void image_deinit(struct image *image);

/* `place` is an offset in a file, a place of a jitdump, and otherwise a run-time address. Any thread may call
 * these. */

/* Loads it now, and not at the first look-up. */
void image_load(struct image *image);

/* Replaces `*place` with a number that is the same for all places that have its name. False if it cannot. */
bool image_find_function(struct image *image, uint64_t *place);

enum image_answer {
    IMAGE_SYMBOL,
    IMAGE_NO_SYMBOL, /* at that place */
    IMAGE_MISSING,   /* the image itself is not to be had */
};

/* Appends the name of the symbol at `place`, if there is one, and sets the offset into it. */
enum image_answer image_append_symbol(struct image *image, uint64_t place, struct buffer *out,
                                      uint64_t *offset);

/* After that call: adds a warning if a file that the image needs is damaged, or is not the recorded one. */
void image_note_faults(struct image *image, enum image_answer answer, struct name_table *names,
                       struct outcome *outcome);

/* After that call: tells a frame its line if a jitdump has it, or else the binary in which to look it up. */
void image_prepare_source(struct image *image, enum image_answer answer, bool shows_full_paths,
                          struct name_table *names, struct frame *frame);

struct short_rule image_find_short_rule(struct image *image, const struct unwind_machine *machine,
                                        uint64_t place);

/* All unwinding rules there, which the caller frees; or NULL. */
Dwarf_Frame *image_find_frame(struct image *image, uint64_t place);
