/* Decides which stored results a job may use, and which it keeps for a later one.
 *
 * A result's id has two parts: a hash of the versions of the state and the readers and of the folding
 * options, and a hash of the file's real path, size and time. */
#pragma once

#include "store/state.h"

/* Gives each unread entry its id, and what the state says of the file if that still holds. A file is also
 * known by the path as it was written, so that an archive that has moved together with the job is not read
 * again. */
void cache_recall(const struct state *state, const char *options, struct entry_list *list);

/* The same for a shard, from the folder that it is to be merged into. The stacks stay there. */
void cache_borrow(const struct state *merged, const char *options, struct entry_list *list);

/* Finds the spares: the state's entries for files that this job leaves out, but which are still there and
 * unchanged. They must have been read with `options`, unless that is NULL. With `is_subset`, as under
 * --files-from, entries are also kept if their whole archive cannot be found from here.
 * The spares borrow their strings from the state. */
void cache_find_spares(const struct state *state, const char *options, const struct entry_list *list,
                       bool is_subset, struct entry_list *spares);

/* Remembers the last folder that it has resolved. Lists are sorted, so most files lie in that one. */
struct place_finder {
    struct slice written;
    char *real;
    struct buffer text;
};

void place_finder_deinit(struct place_finder *finder);

/* The same for every spelling of the entry's path, even if the file is gone. Valid until the next call. */
struct slice place_path(struct place_finder *finder, const struct entry *entry);
/* Its hash. */
uint64_t place_key(struct place_finder *finder, const struct entry *entry);
