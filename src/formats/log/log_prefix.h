/* What a log puts before each line, in any layout. It is split into fields, so that two lines can be told
 * to come from one writer although their times differ, even in width. */
#pragma once

#include "base/slice.h"

#define LOG_FIELDS_MAX 48

enum log_field_kind {
    LOG_TIME,   /* or a part of a date */
    LOG_NUMBER, /* a pid, or a counter */
    LOG_NAME,   /* letters and digits, as in `web-1` */
    LOG_WORD,
};

struct log_prefix {
    struct log_field {
        enum log_field_kind kind;
        uint64_t hash;
        size_t end; /* in the text */
    } fields[LOG_FIELDS_MAX];
    size_t len;
    char tail[8]; /* the punctuation after the last field, less blanks; ends in NUL */
};

/* How two prefixes differ, times aside. */
enum log_likeness {
    LOG_UNLIKE,
    LOG_OTHER_NAMES,
    LOG_OTHER_NUMBERS,
    LOG_SAME,
};

/* `text` is a prefix, or a whole line whose prefix is not known. */
void log_prefix_parse(struct log_prefix *prefix, struct slice text);

/* Compares `start` with as many of the first fields of `whole`. */
enum log_likeness log_prefix_compare(const struct log_prefix *start, const struct log_prefix *whole);

/* Takes a prefix like `prefix` off `line`, whose own fields are `whole`. False if the punctuation differs. */
bool log_prefix_cut(const struct log_prefix *prefix, const struct log_prefix *whole, struct slice *line);
