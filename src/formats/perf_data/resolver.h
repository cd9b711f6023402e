/* From a sample's addresses to a node of the tree, with frames that are named as those of perf's text are.
 * One per worker. */
#pragma once

#include "formats/perf/perf_stack.h"
#include "formats/perf_data/frames.h"

#define KNOWN_NAME_BITS THRESHOLD(14, 3)
#define LAST_STACKS THRESHOLD(32, 2)

/* A place that stands for exactly one frame. */
struct known_name {
    uint64_t place;
    uint32_t image; /* twice its number, plus 1 for a Java thread */
    uint32_t name;
};

/* A thread's next stack mostly has the same callers, which need no second look-up. */
struct last_stack {
    uint64_t generation;         /* of the tree */
    uint32_t root, user, kernel; /* a node, and the numbers of two address spaces */
    bool is_java;
    VECTOR(struct stack_step) steps; /* from the root */
};

/* Zero, with `namer` set, is empty. */
struct resolver {
    struct perf_namer *namer;
    struct place_memo *memo;                    /* of the current recording; may be NULL */
    struct last_stack last_stacks[LAST_STACKS]; /* by tid; a collision replaces the entry */
    struct known_name known[1 << KNOWN_NAME_BITS];
};

void resolver_deinit(struct resolver *resolver);

uint32_t resolver_find_node(struct resolver *resolver, struct frames *frames,
                            const struct prepared_record *sample, const struct perf_thread *thread);
