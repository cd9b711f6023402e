/* A flame graph of one function in both directions. Each stack that has a matching frame is split at the
 * outermost one: what that calls grows one way, and its callers the other. */
#pragma once

#include "analysis/flame/flame.h"
#include "base/regex.h"

/* Like flame_init() and flame_index_hidden(), but neither reversed nor a chart. The matching frames have
 * depth 1, and each is followed by its callees and then by its callers. */
void flame_init_focused(struct flame *flame, const struct profile *profile,
                        const struct flame_options *options, const regex_vector *patterns);
