/* What the steps of a batch share: its options, its list of files, and its first error. */
#pragma once

#include <pthread.h>

#include "batch/state.h"
#include "batch/units.h"
#include "engine/engine.h"
#include "pipeline/finish.h"

struct batch_options {
    const char *out;
    const string_vector *folders; /* of the archive, or of the shards */
    const char *list_path;
    struct manifest manifest; /* only its options, layout and shard are set */
    /* Rewrites a shard's options in the spelling and order that `manifest` uses, so that the two compare. */
    void (*normalise_options)(struct buffer *out, const char *options);
    size_t memory_limit;
    bool merges_shards, is_strict;

    struct engine_job engine; /* only its options, format, threads and chunk size are set */
    struct finish_options finish;
    void (*progress)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
};

struct batch {
    struct batch_options options;
    struct state state;
    bool has_new_options, has_new_readers; /* either one makes the stored results useless */
    size_t files_read, files_written;
    uint64_t bytes_read;
    output_unit_vector units;
    string_vector unit_warnings; /* one for each output in which units are mixed */

    pthread_mutex_t lock; /* guards the members below, and the journal, while threads run */
    struct entry_list list;
    bool holds_back_state;      /* nothing is recorded yet, as the job may still be refused */
    string_vector other_events; /* the first few that --event-filter has left out */
    struct error *error;        /* the first error, which ends the job */
};

/* How many spills one thread may have open at once, within the limits on memory and on descriptors. */
size_t batch_fan_in(const struct batch *batch);

/* Takes over `error`, which may be NULL, and keeps it if it is the job's first. Returns false once the job
 * has failed. Any thread may call. */
bool batch_check(struct batch *batch, struct error *error);
