/* Walks a copy of a thread's stack on x86-64 or AArch64. One per worker.
 *
 * Nearly every frame can be left by a short rule, which restores only the stack pointer, the frame pointer
 * and the return address. libdw reads the full rule of any other. Both kinds are kept for each address, since
 * reading one costs far more than applying it. */
#pragma once

#include "base/id_map.h"
#include "base/threshold.h"
#include "symbols/image.h"
#include "symbols/place_memo.h"

#define UNWIND_REGISTERS 32
#define SHORT_RULE_BITS THRESHOLD(14, 2)

extern const struct unwind_machine unwind_x86_64, unwind_aarch64;

struct unwind_state {
    const struct unwind_machine *machine;
    uint64_t registers[UNWIND_REGISTERS], pc;
    bool is_exact; /* `pc` is no return address */
    bool takes_full_rules;
    bool has_taken_short_rule; /* so most registers are out of date */
    uint64_t stack_start;
    struct slice stack;
};

/* A place in the code. Zero where no file is mapped. */
struct unwind_site {
    struct image *image;
    uint64_t place;
    uint64_t key; /* the image's number in the upper half, and the place in the lower */
};

struct kept_short_rule {
    uint64_t key;
    struct short_rule rule;
};

/* Zero is empty. */
struct unwinder {
    struct kept_short_rule short_rules[1 << SHORT_RULE_BITS]; /* a collision replaces the entry */
    struct place_memo *memo;                                  /* of the current recording; may be NULL */
    struct id_map indexes;
    VECTOR(struct unwind_rule) rules;
    VECTOR(Dwarf_Op) operations;
};

void unwinder_deinit(struct unwinder *unwinder);

enum unwind_result {
    UNWOUND_TO_CALLER,
    UNWOUND_TO_END,
    UNWOUND_TOO_SHORTLY, /* registers are needed that were not restored: start again with `takes_full_rules`
                          */
};

/* Moves from `site` to its caller. */
enum unwind_result unwinder_step(struct unwinder *unwinder, struct unwind_state *state,
                                 struct unwind_site site);

/* The address in the link register, if the call frame information says that the function at `site` still has
 * its return address there; else 0. */
uint64_t unwinder_caller_in_link(struct unwinder *unwinder, const struct unwind_state *state,
                                 struct unwind_site site);
