/* Names the parts of a path, as in `{date}/perf-{host}.*`, and so gives each file its group. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Both are NULL or empty if not given. */
struct layout {
    const char *pattern;
    const char *group_by; /* keys, separated by commas */
};

struct error *layout_check(const struct layout *layout);

/* Appends the group's folder, as in `host=web01/`. False if the path is outside the layout. With
 * `has_no_base` it is not known where the archive starts, so any folders may come before the part that
 * matches. */
bool layout_append_group(const struct layout *layout, struct slice path, bool has_no_base,
                         struct buffer *out);

/* The same for the values of all keys, in their order, with a slash between two. */
bool layout_append_keys(const struct layout *layout, struct slice path, bool has_no_base, struct buffer *out);
