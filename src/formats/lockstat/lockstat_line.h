/* The lines of a lockstat report. Long values push later columns to the right, so fields are found by
 * counting words, not columns. */
#pragma once

#include "base/slice.h"

#define LOCKSTAT_PROFILE_TITLE "Profiling interrupt"
#define LOCKSTAT_BUCKETS 64

enum lockstat_kind {
    LOCKSTAT_BLANK,
    LOCKSTAT_RULE,
    LOCKSTAT_TITLE,
    LOCKSTAT_HEADING,
    LOCKSTAT_ROW,
    LOCKSTAT_PARSABLE_ROW, /* of -p */
    LOCKSTAT_HISTOGRAM_HEADING,
    LOCKSTAT_BUCKET,
    LOCKSTAT_FRAME, /* a stack entry below the histogram's last bucket */
    LOCKSTAT_UNSUMMABLE,
    LOCKSTAT_OTHER,
};

/* The fields that a kind does not have are empty. */
struct lockstat_line {
    enum lockstat_kind kind;
    struct slice title;       /* a section's title, which each -p row repeats */
    struct slice count, time; /* a row's time is the mean, and that of a -p row the total */
    struct slice frame;       /* the caller, or an entry of the stack */
    struct slice stack;       /* the words of a -p row's stack */
    bool is_profile, has_nanoseconds, has_rates; /* what a heading says */
    const char *refusal;                         /* why the report cannot be summed */
};

struct lockstat_line lockstat_line_read(struct slice text);

/* What the lines so far say about the next row. Zero is the start of a report. */
struct lockstat_section {
    char title[64];
    bool is_profile, has_nanoseconds, has_rates;
};

void lockstat_section_follow(struct lockstat_section *section, const struct lockstat_line *line);
