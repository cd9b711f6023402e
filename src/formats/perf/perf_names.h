/* How perf's events, threads and frames are named in folded stacks. */
#pragma once

#include "base/buffer.h"
#include "formats/collector.h"
#include "formats/perf/perf_frame.h"

#define PERF_NO_CLOCK "only the period of cpu-clock and task-clock is time; record with -e cpu-clock"

struct perf_namer {
    struct collector *collector;
    struct buffer name, unknown, symbol;
    id_vector ids;
};

struct perf_event {
    uint32_t name;
    bool is_wanted;          /* by --event-filter and --off-cpu */
    bool is_clock;           /* its period is nanoseconds */
    bool is_wait;            /* and those are time off the CPU */
    struct weight_unit unit; /* of its periods, or of its waits under --off-cpu */
};

void perf_namer_deinit(struct perf_namer *namer);

/* `printed` is empty for a sample that names no event. */
struct perf_event perf_name_event(struct perf_namer *namer, struct slice printed);

uint32_t perf_name_root(struct perf_namer *namer, struct slice comm, int32_t pid, int32_t tid);

/* Records the unit of a counted sample's weight. `has_period` is false where its weight is 1 for lack of one.
 */
static inline void perf_note_unit(struct event *event, const struct perf_event *named,
                                  const struct sample *sample, bool has_period)
{
    static const struct weight_unit samples = { UNIT_SAMPLES, { "samples", sizeof("samples") - 1 } };

    /* A period of 1 is right in either unit. */
    if (sample->kind != SAMPLE_PLAIN || sample->amount.weight > 1)
        collector_note_unit(event, &named->unit);
    else if (!has_period)
        collector_note_unit(event, &samples);
}

/* Whether the module is the kernel's or a JIT's, which is all that it adds to a known symbol's name.
 * FRAME_PLAIN unless an option asks for the kind. */
enum frame_kind perf_module_kind(const struct read_options *options, struct slice module);

/* Whether frames need more of a line than their names and kinds do. */
static inline bool perf_needs_details(const struct read_options *options)
{
    return read_options_symbolise(options) || options->follows_symbols ||
           options->needs.frame_fields & (FRAME_FIELD_FUNCTION | FRAME_FIELD_MODULE | FRAME_FIELD_ADDRESS);
}

/* Whether each line alone says all that is needed of its frame: its function and its module, which inlined
 * code may lack. Perf text is then read as fast as for names. */
static inline bool perf_needs_only_functions(const struct read_options *options)
{
    unsigned fields = options->needs.frame_fields;

    return fields & FRAME_FIELD_INLINING && !(fields & FRAME_FIELD_ADDRESS) && !options->follows_symbols &&
           !read_options_symbolise(options);
}

/* The details of a frame whose code is that of `holder`: the frame itself, or the one that it is inlined
 * into. */
struct frame perf_frame_details(struct perf_namer *namer, const struct perf_frame *frame,
                                const struct perf_frame *holder, bool is_return_address);

/* Whether a frame's address is where a call returns to, given that of the frame which it has called. Where
 * the kernel was entered, the program was stopped and made no call. */
static inline bool perf_is_return_address(uint64_t address, uint64_t callee)
{
    return (address >> 56 == 0xff) == (callee >> 56 == 0xff);
}

/* Adds to `namer->ids` the frames that one of perf's stands for, caller first: none, one or several. The last
 * gets all the `details`, which may be NULL, and the others their function and module. */
void perf_name_frame(struct perf_namer *namer, const struct perf_frame *frame, const struct frame *details,
                     bool is_java);
