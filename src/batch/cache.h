/* Decides which stored results a job may use, and which it keeps for a later one.
 *
 * A result's id has two parts: a hash of the readers' version and the folding options, and a hash of the
 * file's real path, size and time. */
#pragma once

#include "batch/state.h"

/* Gives each unread entry its id, and its stored outcome if that still holds. A file is also known by the
 * path as it was written, so that an archive that has moved together with the job is not read again. */
void cache_recall(const struct state *state, const char *options, struct entry_list *list);

/* Finds the stored outcomes that `list` does not use, of files that are still there and unchanged, under
 * `options` or, if that is NULL, under any. `is_subset` also keeps those whose whole archive is out of sight.
 * The spares borrow their strings from the state. */
void cache_find_spares(const struct state *state, const char *options, const struct entry_list *list,
                       bool is_subset, struct entry_list *spares);
