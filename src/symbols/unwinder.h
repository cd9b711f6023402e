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

/* Zero is empty. */
struct unwinder {
    struct id_map indexes;
    VECTOR(struct unwind_rule) rules;
    VECTOR(Dwarf_Op) operations;
};

void unwinder_deinit(struct unwinder *unwinder);

/* Moves to the caller; false if there is none. `image` is NULL where nothing is mapped, and `key` stands for
 * it and `place` together. */
bool unwinder_step(struct unwinder *unwinder, struct unwind_state *state, struct image *image, uint64_t place,
                   uint64_t key);
