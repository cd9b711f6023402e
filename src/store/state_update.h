/* How a job changes its state (state.h). */
#pragma once

#include "store/pack_builder.h"
#include "store/state.h"

/* Puts `text` at `name` in the folder, whole or not at all. Any thread may call. */
struct error *state_replace_file(struct state *state, const char *name, struct slice text);

struct error *state_write_manifest(struct state *state, const char *digest, const string_vector *outputs);

/* Empties the manifest's digest, so that --merge refuses the folder until the job has ended. Only the first
 * call writes. A state of format 1 stays as it is. */
struct error *state_mark_unfinished(struct state *state);

/* Writes the pack, and names it. */
struct error *state_add_pack(struct state *state, const struct pack_builder *builder, struct pack *pack);

/* Records files that have been read, so that the next job need not if this one does not finish. */
struct error *state_add_pending(struct state *state, const struct job_facts *facts,
                                const struct entry_list *list);

/* Replaces the catalogue and its copy, once the packs are safe on the disk. */
struct error *state_commit(struct state *state, struct slice catalogue);

/* After the commit: removes what is pending, and the results that no entry has, unless a query may be reading
 * those. */
void state_collect_garbage(const struct state *state, const struct entry_list *list,
                           const struct entry_list *spares);

/* Removes a pack that no catalogue names. */
void state_discard_pack(const struct state *state, const struct pack *pack);
