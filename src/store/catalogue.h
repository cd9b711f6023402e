/* The catalogue: an SQLite database of a folder's files, with their keys, outcomes and places in packs.
 *
 * It is built in memory and replaced whole, and read whole. So it never depends on SQLite's locks, journal or
 * shared memory, which are what fails on NFS, and a reader needs no right to write. */
#pragma once

#include "store/manifest.h"

/* Sets `bytes` to the database's file. `spares` may be NULL. */
struct error *catalogue_encode(struct buffer *bytes, const struct job_facts *facts,
                               const struct entry_list *list, const struct entry_list *spares);

/* Adds the entries to the list, which also gets the strings of `facts`. False, with no entry added, if the
 * bytes are damaged. */
bool catalogue_decode(struct slice bytes, const char *folder, struct job_facts *facts,
                      struct entry_list *list);
