/* What every format reports of a sample, besides its stack. */
#pragma once

#include "profile/labels.h"
#include "profile/stack_tree.h"

#define TIME_UNKNOWN UINT64_MAX

/* Only a plain sample has its weight at once. The others get theirs later, from the timeline. */
enum sample_kind {
    SAMPLE_PLAIN,
    SAMPLE_CPU_TIME,   /* its weight is all the time that its thread has used so far */
    SAMPLE_WAIT,       /* its weight is the length of a wait, which the profiler has measured */
    SAMPLE_SWITCH_OUT, /* this and the next two are a thread leaving its CPU */
    SAMPLE_PREEMPTED,
    SAMPLE_EXIT,
    RECORD_SWITCH_IN, /* these have no stack */
    RECORD_PREEMPTED, /* follows the switch out that it is about */
};

/* The thread ids in the payload of a sched_switch sample; or ID_UNKNOWN. */
struct switch_ids {
    int32_t previous, next;
};

struct sample {
    struct labels labels;
    struct tally amount;
    uint64_t time;   /* nanoseconds */
    uint64_t offset; /* of its text in the decoded input */
    uint64_t line;   /* in its chunk */

    /* Only a timeline needs these. */
    enum sample_kind kind;
    struct switch_ids switched;
    uint32_t thread_labels; /* from collector_thread_labels(), if the parser has it at hand; else 0 */
    uint32_t len, time_digits;
};

/* One sample of weight 1, of which nothing else is known. */
static inline struct sample sample_at(uint64_t offset, uint64_t line)
{
    return (struct sample){
        .labels = NO_LABELS,
        .amount = { .weight = 1, .samples = 1 },
        .time = TIME_UNKNOWN,
        .offset = offset,
        .line = line,
    };
}
