/* Which tracer wrote an input and how it was saved, as its head shows. */
#pragma once

#include "base/vector.h"
#include "formats/log/log_prefix.h"
#include "formats/log/log_record.h"

/* DTrace indents a frame by this, and prints a count and a key of 32 bits this wide. */
#define DTRACE_FRAME_INDENT 14
#define DTRACE_COUNT_WIDTH 17
#define DTRACE_KEY_WIDTH 9

enum tracer {
    TRACER_DTRACE,
    TRACER_BCC, /* or libbpf's tools, which print the same */
    TRACER_BPFTRACE,
    TRACER_COUNT,
};

enum stacks_measure {
    MEASURE_UNKNOWN, /* a count or a sum, of anything */
    MEASURE_SAMPLES,
    MEASURE_MICROSECONDS_OFF_CPU,
};

struct stacks_layout {
    enum tracer tracer;
    enum stacks_measure measure;
    size_t frame_indent;   /* 0 if a paste has lost it */
    bool is_double_spaced; /* so a blank line means nothing */
    bool is_logged, keeps_line_ends;
    struct log_prefix prefix; /* if it is logged */
};

/* False if the head has no record, and `layout` is then a guess. */
bool stacks_layout_survey(struct stacks_layout *layout, struct slice head);

/* The tracer's own lines out of a log. */
struct unwrapped_log {
    struct buffer text;
    VECTOR(uint64_t) lines; /* the number of each in the log */
    uint64_t line_count;    /* of the log */
    uint64_t foreign_line;  /* the first that has another prefix and looks like a tracer's too; or 0 */
};

void stacks_layout_unwrap(const struct stacks_layout *layout, struct slice log, struct unwrapped_log *out);
void unwrapped_log_deinit(struct unwrapped_log *log);
