/* Visits a selection's files one by one, each summed up by function over all its parts and chosen events. */
#pragma once

#include "analysis/verdict/repetition.h"
#include "store/folder.h"

struct file_summing {
    /* Called for each file that weighs more than 0 and is not lost: in no fixed order, but never twice at
     * once. `file` is its index in the selection. `sums` has no calls, and is valid during the call. */
    void (*take)(void *context, size_t file, const struct repetition *sums, bool counts_samples);
    void *context;
    struct repetitions *side; /* gets the calls of all files; if it is NULL, only own weights are summed */
};

/* The visit needs no take(), and its shape no labels. */
struct error *file_sums_visit(const struct selection *selection, struct visit visit,
                              const struct file_summing *summing);
