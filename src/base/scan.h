/* The loops that touch every byte of an input, in a portable form and in vector forms that give the same
 * answers. None reads outside its arguments. */
#pragma once

#include "base/slice.h"

#define SCAN_SPARE_ENDS 2

struct scanner {
    const char *name;
    /* The length of the first line and of all that directly follow it and start with `indent`. */
    size_t (*indented_run)(struct slice text, char indent);
    /* How many of the `len` bytes before `a_end` and `b_end` are equal, counted backwards. */
    size_t (*common_suffix)(const char *a_end, const char *b_end, size_t len);
    /* Lists the offsets of the text's line ends, and returns how many there are. `ends` needs room for one
     * per byte, and SCAN_SPARE_ENDS more. */
    size_t (*line_ends)(struct slice text, uint32_t *ends);
};

extern const struct scanner scanner_portable;

/* NULL where this build or this CPU lacks the instructions. */
const struct scanner *scanner_avx2(void);
const struct scanner *scanner_neon(void);

const struct scanner *scanner_fastest(void);
