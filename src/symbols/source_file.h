/* Finds and reads the source file that a profile names. */
#pragma once

#include <time.h>

#include "base/buffer.h"
#include "base/vector.h"

struct source_search {
    const string_vector *folders; /* from the user */
    const char *symfs;            /* or NULL */
};

struct source_file {
    struct buffer path; /* where it was found; empty if it was not */
    time_t modified;
    struct buffer text;
    VECTOR(struct slice) lines; /* without their line ends */
};

/* Tries each folder with ever shorter ends of `path`, then `path` below the symfs, then `path` itself. A Java
 * `function` adds its package as folders. Only a regular file of text is taken. */
void source_file_init(struct source_file *file, const struct source_search *search, struct slice path,
                      struct slice function);
void source_file_deinit(struct source_file *file);
