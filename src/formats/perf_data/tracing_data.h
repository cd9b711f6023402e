/* A recording's tracing data: the kernel's description of each tracepoint that was recorded. */
#pragma once

#include "base/vector.h"
#include "formats/perf_data/record.h"
#include "profile/outcome.h"

/* The slices lie in the tracing data. */
struct tracepoint {
    uint64_t id; /* an event's `config` */
    struct slice system, name;
    struct switch_layout layout; /* zero unless it is sched_switch */
};

typedef VECTOR(struct tracepoint) tracepoint_vector;

/* False if the data is damaged. The tracepoints before the damage are still added. */
bool tracing_data_read(struct slice data, tracepoint_vector *tracepoints);

void tracing_data_note_damage(struct outcome *outcome);

/* The layout of a sched_switch with raw data of that length. If `described` is zero or does not fit, it is
 * the one that known kernels have for that length, and zero if there is none. */
struct switch_layout tracing_data_choose_layout(struct switch_layout described, size_t raw_len,
                                                struct outcome *outcome);
