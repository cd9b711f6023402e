/* Guesses from names and indentation which lines of a source file a function takes up. Profiles do not say,
 * and a wrong guess changes only how many lines are shown around the sampled ones. */
#pragma once

#include "base/slice.h"

/* Indexes of lines; `end` is that after the last. */
struct source_extent {
    size_t first, end;
};

/* The next block, from the line `from` on, whose first line names the function. Empty if there is none. */
struct source_extent source_extent_find(const struct slice *lines, size_t count, size_t from,
                                        struct slice function);
