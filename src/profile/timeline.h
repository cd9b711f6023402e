/* The samples of one input, one by one, for the analyses that need their order. */
#pragma once

#include "profile/sample.h"

struct timed_sample {
    uint64_t time, offset;
    union {
        uint64_t weight;
        struct switch_ids switched; /* if the thread is leaving its CPU */
    };
    uint32_t node;   /* STACK_NONE if it does not count */
    uint32_t len;    /* of its text in the input */
    uint32_t labels; /* of its thread and event; the CPU changes too often to be among them */
    int cpu : 23;    /* CPU_UNKNOWN if it is */
    unsigned time_digits : 4;
    unsigned kind : 3; /* enum sample_kind */
};

#define CPU_UNKNOWN (-2)
#define CPU_LIMIT (1 << 22)

/* What a format tells of its samples in place of thread ids. */
struct timeline_traits {
    bool is_one_thread;
    const char *idle_frame; /* the name of the frame that stands for waiting, or NULL */
};

/* Zero is empty. */
struct timeline {
    size_t input;
    struct timeline_traits traits;
    struct timed_sample *samples;
    size_t len, capacity;
};

void timeline_deinit(struct timeline *timeline);

void timeline_append(struct timeline *timeline, const struct timed_sample *samples, size_t len);

/* After the nodes of a tree have moved: node N is now `places[N]`, which may be STACK_NONE. */
void timed_samples_move(struct timed_sample *samples, size_t len, const uint32_t *places);
