/* A recording's tracing data: the kernel's description of each tracepoint that was recorded. */
#pragma once

#include "base/vector.h"
#include "formats/perf_data/record.h"

/* The slices lie in the tracing data. */
struct tracepoint {
    uint64_t id; /* an event's `config` */
    struct slice system, name;
    struct switch_layout layout; /* zero unless it is sched_switch */
};

typedef VECTOR(struct tracepoint) tracepoint_vector;

/* False if the data is damaged. The tracepoints before the damage are still added. */
bool tracing_data_read(struct slice data, tracepoint_vector *tracepoints);

/* For a recording with no description of sched_switch, the layout that known kernels have for raw data of
 * that length. Zero if there is none. */
struct switch_layout tracing_data_guess_layout(size_t raw_len);
