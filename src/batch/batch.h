/* Folds an archive by groups.
 *
 * Each new or changed file is folded into a sorted run of its own in the state. The groups are then merged
 * from those runs as streams, in rounds where there are more runs than memory or descriptors allow. So no
 * step holds more than one file's stacks, and a change of groups needs no input. */
#pragma once

#include <pthread.h>

#include "batch/state.h"
#include "engine/engine.h"
#include "pipeline/finish.h"

struct batch_options {
    const char *out;
    const string_vector *folders; /* of the archive, or of the shards */
    const char *list_path;
    struct manifest manifest; /* its options, layout and shard */
    /* Gives a manifest's options in the one spelling that `manifest` has them in. */
    void (*normalise_options)(struct buffer *out, const char *options);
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
    bool has_new_options, has_new_readers; /* so that nothing of the last job was kept */
    size_t files_read, files_written;
    uint64_t bytes_read;

    pthread_mutex_t lock; /* guards the rest, and the journal, while threads run */
    struct entry_list list;
    bool holds_back_state;      /* while the job may yet be refused as a slip */
    string_vector other_events; /* the first few that --event-filter has left out */
    struct error *error;        /* that ends the job */
};

/* Afterwards `list` is the ledger. Call batch_deinit() even after an error. */
struct error *batch_run(struct batch *batch, const struct batch_options *options);
void batch_deinit(struct batch *batch);

/* The steps, each in a file of its own. */
struct error *batch_take_shards(struct batch *batch);
struct error *batch_read_files(struct batch *batch);
struct error *batch_write_groups(struct batch *batch, const char *digest);

/* In batch_slips.c: a job that would replace results by nothing, as after a slip in its command or with no
 * archive mounted, is refused. The first check is of the whole archive's listing, and sets
 * `holds_back_state`; the second follows the reading. */
struct error *batch_check_listing(struct batch *batch, const string_vector *empty_folders);
struct error *batch_check_matches(const struct batch *batch);
/* Whether the file shows that the job is no slip. */
bool batch_is_match(const struct batch *batch, const struct entry *entry);
bool batch_has_match(const struct batch *batch);
/* Whether --event-filter has found only other events, which is no error in a shard. */
bool batch_lacks_event(const struct batch *batch);

/* How many runs a thread may have open. */
size_t batch_fan_in(const struct batch *batch);

/* Keeps the first error. Any thread may call. Returns whether the job goes on. */
bool batch_check(struct batch *batch, struct error *error);
