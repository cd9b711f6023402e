/* Puts the stacks of a job's files into packs. Any thread may call, and waits while a pack is written. */
#pragma once

#include <pthread.h>

#include "store/state_update.h"

struct packer {
    struct state *state;
    const struct job_facts *facts;
    size_t memory; /* a pack is written once it takes this much */

    pthread_mutex_t lock; /* guards the rest */
    struct pack *pack;    /* that `builder` is making; or NULL */
    struct pack_builder builder;
    const struct stack_tree *last_tree;
    struct entry_list waiting; /* files that are not yet recorded as pending; it owns the packs and parts */
    bool may_record;
    double last_record_time;
    VECTOR(struct pack *) written;
};

void packer_init(struct packer *packer, struct state *state, const struct job_facts *facts,
                 size_t memory_limit);
void packer_deinit(struct packer *packer);

/* Puts a new part before `*parts`. */
struct error *packer_add(struct packer *packer, const struct part **parts, const struct file_stacks *stacks);

/* Says that a file has been read. Now and then, such files are recorded as pending, unless no call so far has
 * had `may_record`. */
struct error *packer_note_file(struct packer *packer, const struct entry *entry, bool may_record);

/* Writes all that is left. Only then can every part be read. */
struct error *packer_flush(struct packer *packer);

/* For a job that is refused: removes its packs, unless they are recorded. */
void packer_discard(struct packer *packer);
