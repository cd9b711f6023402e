/* Turns a pack's dictionary into a tree with only what a result needs. That is done once for all its files.
 */
#pragma once

#include "analysis/renamer.h"
#include "profile/needs.h"
#include "profile/profile.h"
#include "store/dictionary.h"

/* Zero gives the stacks as folded text has them. */
struct shape {
    struct needs needs; /* its frame fields, its labels, and whether it wants only leaves */
    const struct rewrite_options *rewrite; /* may be NULL */
    bool drops_roots;
    bool drops_inlined; /* as in a report, inlined code belongs to the function that holds it */
    bool marks_kernel, marks_jit;
    /* Optional: whether the stacks with these labels count. */
    bool (*admits)(void *context, const struct name_table *names, struct labels labels);
    void *context;
};

/* The node below which all stacks lie, in place of an event. */
#define SHAPED_TOP 1

struct shaped {
    struct profile profile; /* its tallies mean nothing */
    id_vector places;       /* by the dictionary's node: where its stack ends, or STACK_NONE */
    id_vector ids;          /* by the dictionary's item, plus 1 */
};

void shaped_init(struct shaped *shaped, struct name_table *names);
void shaped_deinit(struct shaped *shaped);

struct error *shaped_fill(struct shaped *shaped, struct dictionary *dictionary, const struct shape *shape);
