/* The rows of an explorer: each sample with its time and lane, or else the sum of each stack. */
#pragma once

#include "output/explorer/explorer_tree.h"

struct explorer_rows {
    size_t count;
    bool is_timed, is_by_sample;
    bool counts_weights; /* a row stands for as many samples as it weighs */
    /* In nanoseconds. A row's time is stored as whole ticks since `origin`, which is a whole second. */
    uint64_t first_time, last_time, origin, tick;
};

/* Not TIME_UNKNOWN, nor the greatest time there is, which perf gives to the waits that it has summed up. */
static inline bool explorer_is_time(uint64_t time)
{
    return time < INT64_MAX;
}

/* Looks at what the profile has. Samples are taken one by one only if they add up to its stacks exactly. */
struct explorer_rows explorer_rows_plan(const struct profile *profile, const struct explorer_tree *tree,
                                        bool is_comparison);

/* Fills the columns of lanes and rows. */
void explorer_rows_put(const struct explorer_rows *rows, const struct profile *profile,
                       const struct explorer_tree *tree, bool is_comparison, struct columns *columns);
