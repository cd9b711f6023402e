/* Most headers differ from an earlier one in their digits alone, and so have their fields in the same
 * columns. The memo keeps those columns, to save parsing. A zeroed memo is empty. It points into the lines
 * that it has seen, so it must not outlive them. */
#pragma once

#include "base/threshold.h"
#include "formats/perf/perf_header.h"

struct header_form {
    struct slice text; /* up to the end of the event */
    struct perf_header header;
    struct slice pid, tid, cpu; /* empty if absent */
};

struct perf_header_memo {
    struct header_form forms[THRESHOLD(64, 2)];
};

/* Gives what perf_header_parse_timed() gives, provided that `trust_widths` stays the same. */
bool perf_header_memo_parse(struct perf_header_memo *memo, struct perf_header *header, struct slice line,
                            bool trust_widths);
