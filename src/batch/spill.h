/* A spill is a file of folded text, sorted and compressed with zstd. The first frame of each stack stands for
 * its event: it is the name of the event's output, less `.folded`.
 *
 * An input that outgrows memory is written as several spills, which keep the fractions of their weights. They
 * are rounded when they are merged into the input's stored result, so the memory limit changes no sum. */
#pragma once

#include "base/vector.h"
#include "output/output_file.h"

/* About how much memory an open spill takes. */
#define SPILL_MEMORY MIB

/* Gets each stack once, in byte order, with the sum of its weights rounded. */
struct spill_sink {
    struct error *(*take)(void *context, struct slice stack, uint64_t weight);
    void *context;
};

/* Opens all the spills at once. A spill that is damaged is removed, so that the next job makes it again. */
struct error *spill_merge(const char *const *paths, size_t count, struct spill_sink sink);

enum spill_weights {
    SPILL_EXACT,
    SPILL_ROUNDED,
};

/* Merges the spills into a new one at `path`. */
struct error *spill_merge_into(const char *const *paths, size_t count, const char *path,
                               enum spill_weights weights);

void spill_append_line(struct output_file *file, struct slice stack, uint64_t weight);
