/* Which format a result gets: the one asked for, else that of the file's suffix, else the first. */
#pragma once

#include "base/error.h"

/* The values of --format, and the suffix that stands for each. Both lists start with "", for none. */
struct output_formats {
    const char *const *names, *const *suffixes;
};

/* `format` indexes the names, and is 0 unless one was asked for. `fallback` is for any other suffix. */
struct error *output_choose_format(const struct output_formats *choices, const char *path, unsigned fallback,
                                   unsigned *format);
