/* What a line of perf script text is, judged by that line and the input's layout alone. The parser and the
 * search for boundaries both go by this, and so they agree. */
#pragma once

#include "base/lanes.h"
#include "formats/perf/perf_header_memo.h"

#define PERF_KNOWN_COMMS 64

/* What the head of an input shows of the fields that perf was asked for. */
struct perf_layout {
    bool has_headers, has_times, has_frames, has_modules;
    bool lacks_ids;     /* some header has none */
    bool is_bare_lines; /* each sample is one frame on one line, with no header */
    bool has_start_time;
    uint64_t start_time; /* the time of the first sample, or 0 if that has none */
    size_t comm_count;
    char comms[PERF_KNOWN_COMMS]
              [PERF_COMM_MAX + 1]; /* comms seen whole, so not the tail of one with a line end */
};

enum perf_line_kind {
    PERF_LINE_END, /* of the text */
    PERF_LINE_BLANK,
    PERF_LINE_TRAILER, /* registers and such, in place of a chain's blank line */
    PERF_LINE_FRAME,
    PERF_LINE_SOURCE,
    PERF_LINE_HEADER, /* a sample's or a record's, beyond doubt */
    PERF_LINE_OTHER,  /* noise, a comment, or a header that only its neighbours can prove */
};

struct perf_line {
    enum perf_line_kind kind;
    struct slice text; /* without trailing space */
    const char *next;  /* the start of the next line */
    struct perf_header header;
};

/* Reads the first line of `text`. */
void perf_line_read(struct perf_line *line, struct slice text, const struct perf_layout *layout);

/* The same, but quicker over many lines. `memo` may be NULL. */
void perf_line_read_with_memo(struct perf_line *line, struct slice text, const struct perf_layout *layout,
                              struct perf_header_memo *memo);

/* FILE:LINE of a PERF_LINE_SOURCE; empty where perf says that it knows none. */
struct slice perf_line_source(struct slice text);

/* A tab, then 16 columns of spaces and hex digits, then a space or the end. */
static inline bool perf_line_is_strict_frame(struct slice text)
{
    if (text.len < PERF_ADDRESS_SPAN || text.data[0] != '\t' || text.data[16] == ' ' ||
        (text.len > PERF_ADDRESS_SPAN && text.data[PERF_ADDRESS_SPAN] != ' '))
        return false;
    lanes address = lanes_load(text.data + 1), before = lanes_load(text.data);
    return lanes_mask(lanes_are_hex(address) | (lane_flags)((address == ' ') & (before <= ' '))) == 0xffff;
}
