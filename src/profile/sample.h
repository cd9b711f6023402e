/* What every format reports of a sample, besides its stack. */
#pragma once

#include <stdint.h>

/* -1 is taken: perf prints it for a task that has exited. */
#define ID_UNKNOWN INT32_MIN

struct sample {
    uint32_t event; /* a name id, or NAME_NONE */
    uint64_t weight;
    uint64_t offset; /* of its text in the decoded input */
    uint64_t line;   /* in its chunk */
};
