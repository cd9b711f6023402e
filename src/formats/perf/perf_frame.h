/* The parts of a frame as perf prints it: `ADDRESS SYMBOL+0xOFFSET (MODULE)`. */
#pragma once

#include "base/slice.h"

struct perf_frame {
    struct slice address;
    struct slice symbol; /* with its offset */
    struct slice module; /* or empty */
    struct slice source; /* FILE:LINE, or empty */
    bool is_added;       /* an inlined call that the input lacks */
};

/* Fills in symbol and module from what follows the address. */
void perf_frame_split(struct perf_frame *frame, struct slice text);

/* The index of the `(` that matches the final `)`, or `text.len`. */
size_t perf_frame_last_group(struct slice text);

/* Whether what follows an address ends in a closed (MODULE). */
bool perf_frame_has_module(struct slice text);
