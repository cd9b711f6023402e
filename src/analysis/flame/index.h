/* What a search needs of the stacks that end in a rest: which names each has. Their order and their
 * repetitions do not matter for that, so recursion is taken out. */
#pragma once

#include "analysis/flame/flame.h"

/* Adds the hidden stacks of the profile from which the graph was made to its index, without their first
 * `skipped` frames. Empties `hidden` if the index would be far too large for a picture. The result depends
 * only on names and weights. */
void flame_index_hidden(struct flame *flame, const struct profile *profile, size_t skipped);
