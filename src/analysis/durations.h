/* Weights that no single sample holds: the time from one to another. Both functions add them to the tree of
 * a profile whose events are chosen and whose timelines are sorted, and leave ordinary samples. */
#pragma once

#include "profile/profile.h"

/* Each switch out weighs the time until its thread is switched in. `unknown` counts those where that is
 * not known. Fails if the input has no waits at all. */
struct error *durations_weigh_waits(struct profile *profile, uint64_t *unknown);

/* Each Java thread weighs the CPU time that it has used since the dump before, which may be in an earlier
 * input. `unknown` counts those that are in no dump before. Fails if there are dumps, but no two of a thread.
 */
struct error *durations_weigh_cpu_times(struct profile *profile, uint64_t *unknown);
