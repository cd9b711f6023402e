/* Reads the usual kind of unwinding rule straight from .eh_frame: the frame lies at a distance from the stack
 * or frame pointer, and has the return address in it. That is several times as fast as libdw, and takes no
 * lock. Whatever is unusual or damaged is left to libdw. */
#pragma once

#include "symbols/elf_file.h"

/* Registers by their DWARF numbers. */
struct unwind_machine {
    unsigned count, frame_pointer, stack_pointer, link;
};

enum short_rule_kind {
    RULE_TOO_LONG,   /* for this form */
    RULE_NONE,       /* the tables do not cover the address */
    RULE_OUTERMOST,  /* there is no caller */
    RULE_FROM_STACK, /* the frame's address is `distance` from the stack pointer */
    RULE_FROM_FRAME, /* or from the frame pointer */
};

/* It says nothing of the other registers, which the rules of most callers do not need. */
struct short_rule {
    unsigned kind : 4;
    signed distance : 28;
    int16_t link_at, frame_pointer_at; /* from the frame's address; 0 for one that is still in its register */
};

/* The slices are empty if a file has no table that can be read here. */
struct short_rules {
    struct slice table, frames;
    uint64_t table_base, frames_address;
};

/* The result is valid while the file is open. */
struct short_rules short_rules_of(const struct elf_file *file);

/* Any thread may call. */
struct short_rule short_rules_find(const struct short_rules *rules, const struct unwind_machine *machine,
                                   uint64_t address);
