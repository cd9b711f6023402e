/* What every format reports of a sample, besides its stack. */
#pragma once

#include "profile/stack_tree.h"

/* -1 is taken: perf prints it for a task that has exited. */
#define ID_UNKNOWN INT32_MIN
#define TIME_UNKNOWN UINT64_MAX

/* All but the first get their weight later, from the timeline. */
enum sample_kind {
    SAMPLE_PLAIN,
    SAMPLE_CPU_TIME,   /* its weight is all the time that its thread has used so far */
    SAMPLE_SWITCH_OUT, /* this and the next two are a thread leaving its CPU */
    SAMPLE_PREEMPTED,
    SAMPLE_EXIT,
    RECORD_SWITCH_IN, /* these have no stack */
    RECORD_PREEMPTED, /* follows the switch out that it is about */
};

/* As a tracepoint's payload has them; or ID_UNKNOWN. */
struct switch_ids {
    int32_t previous, next;
};

struct sample {
    uint32_t event; /* a name id, or NAME_NONE */
    struct tally amount;
    int32_t pid, tid, cpu;
    uint64_t time;   /* nanoseconds */
    uint64_t offset; /* of its text in the decoded input */
    uint64_t line;   /* in its chunk */

    /* Only a timeline or a report needs these. */
    enum sample_kind kind;
    struct switch_ids switched;
    uint32_t task; /* from collector_task(); 0 if nothing is known of it */
    uint32_t len, time_digits;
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
