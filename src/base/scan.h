/* The loops that touch every byte of an input, in a portable form and in vector forms that give the same
 * answers. None reads outside its arguments. */
#pragma once

#include "base/slice.h"

struct scanner {
    const char *name;
    /* The length of the first line and of all that directly follow it and start with `indent`. */
    size_t (*indented_run)(struct slice text, char indent);
    /* How many of the `len` bytes before `a_end` and `b_end` are equal, counted backwards. */
    size_t (*common_suffix)(const char *a_end, const char *b_end, size_t len);
};

extern const struct scanner scanner_portable;

/* NULL where this build or this CPU lacks the instructions. */
const struct scanner *scanner_avx2(void);
const struct scanner *scanner_neon(void);

const struct scanner *scanner_fastest(void);
