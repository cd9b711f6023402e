/* Folds an archive by groups.
 *
 * Each new or changed file is folded into a sorted run of its own in the state. The groups are then merged
 * from those runs as streams, in rounds where there are more runs than memory or descriptors allow. So no
 * step holds more than one file's stacks, and a change of groups needs no input. */
#pragma once

#include <pthread.h>

#include "analysis/finish.h"
#include "batch/state.h"
#include "engine/engine.h"

struct batch_options {
    const char *out;
    const string_vector *folders; /* of the archive, or of the shards */
    const char *list_path;
    struct manifest manifest; /* its options, layout and shard */
    size_t memory_limit;
    bool merges_shards, is_strict;

    struct engine_job engine; /* of which the options, format, threads and chunk size count */
    struct finish_options finish;
    void (*progress)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
};

struct batch {
    struct batch_options options;
    struct state state;
    bool has_new_options; /* so that nothing of the last job was kept */
    size_t files_read, files_written;
    uint64_t bytes_read;

    pthread_mutex_t lock; /* guards the rest, and the journal, while threads run */
    struct entry_list list;
    struct error *error; /* that ends the job */
};

/* Afterwards `list` is the ledger. Call batch_deinit() even after an error. */
struct error *batch_run(struct batch *batch, const struct batch_options *options);
void batch_deinit(struct batch *batch);

/* The steps, each in a file of its own. */
struct error *batch_take_shards(struct batch *batch);
struct error *batch_read_files(struct batch *batch);
struct error *batch_write_groups(struct batch *batch, const char *digest);

/* How many runs a thread may have open. */
size_t batch_fan_in(const struct batch *batch);

/* Keeps the first error. Any thread may call. Returns whether the job goes on. */
bool batch_check(struct batch *batch, struct error *error);
