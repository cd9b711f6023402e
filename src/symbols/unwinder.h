/* Walks a copy of a thread's stack on x86-64 or AArch64. libdw reads the call frame information, and the
 * rule for each address is kept, since reading it costs far more than applying it. One per worker. */
#pragma once

#include "base/id_map.h"
#include "symbols/image.h"

#define UNWIND_REGISTERS 32

/* Registers by their DWARF numbers. */
struct unwind_machine {
    unsigned count, frame_pointer, stack_pointer, link;
};

extern const struct unwind_machine unwind_x86_64, unwind_aarch64;

struct unwind_state {
    const struct unwind_machine *machine;
    uint64_t registers[UNWIND_REGISTERS], pc;
    bool is_exact; /* `pc` is no return address */
    uint64_t stack_start;
    struct slice stack;
};

/* A place in the code. Zero where no file is mapped. */
struct unwind_site {
    struct image *image;
    uint64_t place;
    uint64_t key; /* stands for the image and the place together */
};

/* Zero is empty. */
struct unwinder {
    struct id_map indexes;
    VECTOR(struct unwind_rule) rules;
    VECTOR(Dwarf_Op) operations;
};

void unwinder_deinit(struct unwinder *unwinder);

/* Moves from `site` to its caller; false if there is none. */
bool unwinder_step(struct unwinder *unwinder, struct unwind_state *state, struct unwind_site site);

/* The address in the link register, if the call frame information says that the function at `site` still has
 * its return address there; else 0. */
uint64_t unwinder_caller_in_link(struct unwinder *unwinder, const struct unwind_state *state,
                                 struct unwind_site site);
