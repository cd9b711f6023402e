/* What every format reports of a sample, besides its stack. */
#pragma once

#include "profile/stack_tree.h"

/* -1 is taken: perf prints it for a task that has exited. */
#define ID_UNKNOWN INT32_MIN
#define TIME_UNKNOWN UINT64_MAX

struct sample {
    uint32_t event; /* a name id, or NAME_NONE */
    struct tally amount;
    int32_t pid, tid, cpu;
    uint64_t time;   /* nanoseconds */
    uint64_t offset; /* of its text in the decoded input */
    uint64_t line;   /* in its chunk */
};

/* One sample of weight 1, of which nothing else is known. */
static inline struct sample sample_at(uint64_t offset, uint64_t line)
{
    return (struct sample){
        .amount = { .weight = 1, .samples = 1 },
        .pid = ID_UNKNOWN,
        .tid = ID_UNKNOWN,
        .cpu = ID_UNKNOWN,
        .time = TIME_UNKNOWN,
        .offset = offset,
        .line = line,
    };
}
