/* Sorted runs on disk: folded text in zstd, whose first frame names the file of each stack's event.
 * Only the parts of one input have fractions, so that its weights are rounded once however it was split. */
#pragma once

#include "base/vector.h"
#include "output/output_file.h"

/* What an open run takes, for a budget. */
#define RUN_MEMORY MIB

/* Gets each stack once, in byte order, with the sum of its weights rounded. */
struct run_sink {
    struct error *(*take)(void *context, struct slice stack, uint64_t weight);
    void *context;
};

/* Opens all the runs at once. A run that is damaged is removed, so that the next job makes it again. */
struct error *run_merge(const char *const *paths, size_t count, struct run_sink sink);

enum run_weights {
    RUN_EXACT,
    RUN_ROUNDED,
};

/* Merges into one more run. */
struct error *run_merge_into(const char *const *paths, size_t count, const char *path,
                             enum run_weights weights);

void run_append_line(struct output_file *file, struct slice stack, uint64_t weight);
