/* The line that opens a sample. perf escapes nothing and every field is optional, so fields are found
 * from the time or the event backwards, and what is left is the comm, the kernel's name for the thread. */
#pragma once

#include "base/slice.h"
#include "formats/perf/perf_word.h"

#define PERF_COMM_MAX 15

struct perf_header {
    struct slice comm;   /* trimmed */
    size_t comm_end;     /* the column at which the comm ends */
    int32_t pid, tid;    /* or ID_UNKNOWN */
    int32_t cpu;         /* or ID_UNKNOWN */
    struct slice time;   /* these three are empty if absent */
    struct slice period; /* digits */
    struct slice event;
    struct slice rest;  /* a payload, further fields, the frame of a one-line sample */
    struct slice frame; /* the last, from its address to its module; or empty */
    bool has_fields;    /* false for a bare frame */
    bool is_record;     /* PERF_RECORD_, and no sample */
};

/* `line` has no line end and no trailing space. `trust_widths` says that a number narrower than perf
 * prints an id belongs to the comm; without it, text whose spaces were squeezed is read too. */
bool perf_header_parse_timed(struct perf_header *header, struct slice line, bool trust_widths);

/* Nearly any short line passes as a header without a time. The caller needs more evidence. */
bool perf_header_parse_untimed(struct perf_header *header, struct slice line, bool trust_widths);

/* False if it has no time, or one that is too large. */
bool perf_header_read_time(const struct perf_header *header, uint64_t *nanoseconds);

/* Sets `frame` from the other fields. */
void perf_header_find_frame(struct perf_header *header);

/* Whether the comm is right-aligned, as it is when no call chain follows. */
bool perf_header_is_padded(const struct perf_header *header);
