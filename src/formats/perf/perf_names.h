/* How perf's events, threads and frames are named in folded stacks. */
#pragma once

#include "base/buffer.h"
#include "formats/collector.h"
#include "formats/perf/perf_frame.h"

#define PERF_NO_CLOCK "only the period of cpu-clock and task-clock is time; record with -e cpu-clock"

struct perf_namer {
    struct collector *collector;
    struct buffer name, unknown;
    id_vector ids;
};

struct perf_event {
    uint32_t name;
    bool is_wanted; /* by --event-filter and --off-cpu */
    bool is_clock;  /* its period is nanoseconds */
};

void perf_namer_deinit(struct perf_namer *namer);

/* `printed` is empty for a sample that names no event. */
struct perf_event perf_name_event(struct perf_namer *namer, struct slice printed);

uint32_t perf_name_root(struct perf_namer *namer, struct slice comm, int32_t pid, int32_t tid);

enum module_kind {
    MODULE_UNMARKED,
    MODULE_KERNEL,
    MODULE_JIT,
};

/* All that the names of a known symbol owe to its module. */
enum module_kind perf_module_kind(const struct read_options *options, struct slice module);

/* Sets `namer->ids` to the frames that one of perf's stands for, caller first: none, one or several. */
void perf_name_frame(struct perf_namer *namer, const struct perf_frame *frame, bool is_java);
