/* Once a change is found: which places have it, and since when. */
#pragma once

#include "analysis/trend/rhythm.h"
#include "analysis/trend/split.h"

typedef VECTOR(struct split_item) split_item_vector;

/* Fills the items with the tracks that have a slope, in the present view and for the course of the last fit.
 */
void places_list_slopes(const struct regression *regression, split_item_vector *items);

/* Leaves those tracks chosen that have changed in the direction, and returns the course that they take. The
 * course that is given need only be near that. */
struct course places_choose(struct regression *regression, const struct rhythm *rhythm, struct course course,
                            int direction, struct critical_cache *cache);
