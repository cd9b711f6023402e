/* The rows of a batch's folder, in which the values of two keys take the place of time and threads. */
#pragma once

#include "output/explorer/explorer_options.h"
#include "output/explorer/explorer_tree.h"

struct keyed_row {
    uint32_t over, by; /* at first the ids of the values, then their numbers */
    uint32_t node;
    uint64_t weight, samples;
};

typedef VECTOR(struct keyed_row) keyed_row_vector;

/* Takes the labels from the ends of the profile's stacks, and makes a row of each. */
struct error *explorer_keys_take(keyed_row_vector *rows, struct profile *profile,
                                 const struct explorer_options *options);

/* Fills the columns of values and rows. */
void explorer_keys_put(keyed_row_vector *rows, const struct profile *profile,
                       const struct explorer_tree *tree, const struct explorer_options *options,
                       struct columns *columns);
