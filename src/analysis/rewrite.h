/* Renames frames and filters stacks. It works on the merged tree, so it is the same for every format and
 * costs the readers nothing. */
#pragma once

#include "analysis/renamer.h"
#include "profile/profile.h"

/* For a profile that is not yet selected. */
struct error *rewrite_profile(struct profile *profile, const struct rewrite_options *options);

/* The same. For each old node at which a stack ends, `places` gets the new one, or STACK_NONE. */
struct error *rewrite_stacks(struct profile *profile, const struct rewrite_options *options,
                             uint32_t *places);
