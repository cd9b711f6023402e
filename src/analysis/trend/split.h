/* Splits places into those whose slope is steeper and the others. Among the many ways to do that, some look
 * good by chance, so each pays for the number of its kind. */
#pragma once

#include "analysis/trend/regression.h"

/* In the units of a squared z: twice the logarithm of the number of splits that it stands for. */
double split_penalty(size_t size, size_t count);

/* The z of the part's slope against that of the rest. */
double split_contrast(struct slope part, struct slope all);

struct split_item {
    struct track *track;
    struct slope slope; /* its information is above 0 */
    double key;
};

struct split {
    size_t size;       /* 0 if there is no split */
    struct slope part; /* of the first `size` items */
    struct slope rest;
    double score; /* the contrast squared, less the penalty */
};

/* Moves the items whose slopes lie furthest in the direction, which is 1 or -1, to the front. */
struct split split_best(struct split_item *items, size_t count, int direction);
