/* Names that hold more than a frame's text. No ordinary name has a line end, so these use it to part their
 * fields, and live in the same table and trees.
 *
 *   \nS FLAGS {\n FRAME \n SOURCE}...         a site: frames at one address, not yet named or looked up
 *   TEXT \n SYMBOL \n DSO \n FILE \n LINE     a function, for a report; filters see TEXT
 *   TEXT \n                                   a root, which a report does not rank
 *   TEXT \n \n LETTER                         a frame of a picture, with an unseen mark
 *   \nO BYTES                                 a struct origin, below the leaf of a report's stack */
#pragma once

#include "base/buffer.h"

#define SITE_PREFIX "\nS"
#define ORIGIN_PREFIX "\nO"

/* A site's flags are one byte, which is '0' plus these. */
enum site_flag {
    SITE_IS_JAVA = 1,
    SITE_IS_CALLER = 2, /* its address is a return address */
};

/* Where a sample is from. What a report does not ask for is zero. */
struct origin {
    int32_t pid, tid, cpu;
    uint32_t comm, input;
};

struct function_details {
    struct slice symbol, dso, file;
    struct slice line; /* with its file, or what stands in for both */
};

static inline void detailed_name_append(struct buffer *text, const struct function_details *details)
{
    const struct slice fields[] = { details->symbol, details->dso, details->file, details->line };

    for (size_t i = 0; i < ARRAY_LEN(fields); i++) {
        buffer_append_byte(text, '\n');
        buffer_append(text, fields[i]);
    }
}

/* False for a root. An ordinary name is a symbol of which nothing else is known. */
static inline bool detailed_name_read(struct slice name, struct function_details *details)
{
    struct slice rest = name;
    struct slice text = slice_take_until(&rest, '\n');

    if (text.len < name.len && !rest.len)
        return false;
    details->symbol = rest.len ? slice_take_until(&rest, '\n') : text;
    details->dso = slice_take_until(&rest, '\n');
    details->file = slice_take_until(&rest, '\n');
    details->line = rest;
    return true;
}
