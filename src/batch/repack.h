/* Copies stored stacks into new packs. */
#pragma once

#include "batch/packer.h"

typedef VECTOR(struct entry *) entry_vector;

/* Copies all their parts, as from a shard. One that cannot be read gets its `loss`, and keeps its parts. */
struct error *repack_all(struct packer *packer, const entry_vector *entries);

/* Takes all entries that the state is to have. Copies what lies in format 1, in a pack that holds something
 * else too or has a flaw, and in small packs if there are several. So a nightly job does not leave a pack per
 * night, and what is forgotten leaves the disk. */
struct error *repack_where_needed(struct packer *packer, const entry_vector *entries);
