/* Is it slower, or is that noise? Judges the repetitions of two sides; docs/verdict.md tells the method.
 *
 * series.h sums the repetitions up, pace.h takes the machine's speed out, evidence.h gives each series an
 * interval, and moves.h explains the changes that are only a renaming or an inlining. */
#pragma once

#include "analysis/verdict/change.h"

struct verdict_options {
    double confidence; /* for the whole comparison; like the next two, in percent */
    double percent_limit;
    double fail_above; /* INFINITY if nothing fails */
    bool judges_shares;
    bool counts_samples; /* the repetitions' numbers of samples are real, unlike those of folded text */
    bool is_incomplete;  /* a repetition was left out, so the verdict is "slower" or "unknown" */
};

/* Where the intervals come from. */
enum verdict_basis {
    BASIS_REPETITIONS,
    BASIS_SAMPLING, /* a side has one repetition */
    BASIS_NONE,     /* and its samples are not counted */
};

enum conclusion {
    CONCLUSION_UNKNOWN,
    CONCLUSION_UNCHANGED,
    CONCLUSION_FASTER,
    CONCLUSION_SLOWER,
};

/* What it would take to find a smaller change. */
struct advice {
    double reach, smaller_reach; /* in percent; the first is 0 if there is no advice */
    unsigned repetitions;        /* a side, for the smaller; 0 if a thousand are too few */
};

struct verdict {
    const struct name_table *names;
    struct verdict_options options;
    size_t repetitions[SIDE_COUNT];
    enum verdict_basis basis;
    enum conclusion conclusion;
    bool fails;
    struct change total;
    /* By found rise of own weight, less what moved: the rises first and the falls last. */
    function_verdict_vector functions;
    uint32_t heaviest; /* the name of the function with the most own weight before */
    struct advice for_total, for_heaviest;
};

/* Each of the two sides has a repetition at least. Only the names stay borrowed. */
void verdict_init(struct verdict *verdict, const struct repetitions *sides, const struct name_table *names,
                  const struct verdict_options *options);
void verdict_deinit(struct verdict *verdict);
