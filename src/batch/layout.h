/* Names the parts of a path, as in `{date}/perf-{host}.*`, and so gives each file its group. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

/* Both are NULL or empty if not given. */
struct layout {
    const char *pattern;
    const char *group_by; /* keys, parted by commas */
};

struct error *layout_check(const struct layout *layout);

/* Appends the group's folder, as in `host=web01/`. False if the path is outside the layout. A path that
 * `has_no_base` may have any folders before the part that matches. */
bool layout_append_group(const struct layout *layout, struct slice path, bool has_no_base,
                         struct buffer *out);
