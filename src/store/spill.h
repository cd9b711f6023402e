/* A spill is a file of folded text, sorted and compressed with zstd. The first frame of each stack stands for
 * its event or its output. A weight may be followed by `/` and a number of samples.
 *
 * Stacks that outgrow memory are written as several spills, which keep the fractions of their weights. They
 * are rounded when they are merged for the last time, so the memory limit changes no sum. */
#pragma once

#include "base/vector.h"
#include "output/output_file.h"
#include "profile/name_table.h"
#include "profile/stack_tree.h"

/* About how much memory an open spill takes. */
#define SPILL_MEMORY MIB

/* Gets each stack once, in byte order. */
struct spill_sink {
    struct error *(*take)(void *context, struct slice stack, struct tally amount);
    void *context;
};

/* Gives the sink the lines that a spill of the tree would have. */
struct error *spill_walk_tree(const struct stack_tree *tree, const struct name_table *names,
                              struct spill_sink sink);
struct error *spill_write_tree(const char *path, const struct stack_tree *tree,
                               const struct name_table *names);

/* Opens all the spills at once, and rounds the sums. */
struct error *spill_merge(const char *const *paths, size_t count, struct spill_sink sink);

/* Merges the spills into a new one at `path`. */
struct error *spill_merge_into(const char *const *paths, size_t count, const char *path);

void spill_append_line(struct output_file *file, struct slice stack, struct tally amount);
