/* What the steps of a batch share: its options, its list of files, and its first error. */
#pragma once

#include <pthread.h>

#include "batch/packer.h"
#include "batch/units.h"
#include "engine/engine.h"
#include "pipeline/finish.h"
#include "store/condition.h"

struct batch_options {
    const char *out;
    const string_vector *folders; /* of the archive, or of the shards */
    const char *list_path;
    const char *merged_path; /* of --known; or NULL */
    struct job_facts facts;
    condition_vector forget;
    /* Rewrites stored options in the spelling and order that `facts` uses, so that the two compare. */
    void (*normalise_options)(struct buffer *out, const char *options);
    size_t memory_limit;
    bool merges_shards, is_strict;

    struct engine_job engine; /* only its options, format, threads and chunk size are set */
    struct finish_options finish;
    void (*progress)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
};

/* A stored result that must not be lost unless its file is read again. */
struct old_result {
    struct entry entry;
    uint64_t place;        /* see place_key() */
    const char *successor; /* the path of the same file in the job's list; NULL if it has left the archive */
    bool fits_layout;
};

/* See keeping.h. */
struct keeping {
    bool is_active;
    VECTOR(struct old_result) results;
    struct id_map successors; /* by the hash of the path */
    bool has_kept;            /* some that have left the archive will count */
    size_t forgotten, outside_layout;
};

struct batch {
    struct batch_options options;
    struct state state;
    struct state merged; /* of --known; empty without it */
    struct packer packer;
    bool has_keeping_option;      /* --keep or --forget, with which the archive may be missing */
    string_vector absent_folders; /* those that are then missing or empty */
    struct keeping keeping;
    struct entry_list spares; /* files that do not count now, and whose results a later job may need */
    bool has_new_options, has_new_readers; /* either one makes the stored results useless */
    size_t files_read, files_written;
    uint64_t bytes_read;
    output_unit_vector units;
    string_vector unit_warnings; /* one for each output in which units are mixed */

    pthread_mutex_t lock; /* guards the members below while threads run */
    struct entry_list list;
    bool holds_back_state;      /* nothing is recorded yet, as the job may still be refused */
    string_vector other_events; /* the first few that --event-filter has left out */
    struct error *error;        /* the first error, which ends the job */
};

/* Gives the entry its keys and its group. False if it lies outside the layout. */
bool batch_place_entry(struct batch *batch, struct entry *entry);

/* Adds the path of a new spill in the scratch folder, and returns it. */
const char *batch_add_spill(struct batch *batch, string_vector *spills);
/* Merges the oldest into one while they are too many for a thread to open at once. */
struct error *batch_reduce_spills(struct batch *batch, string_vector *spills);
void batch_remove_spills(string_vector *spills);

/* Takes over `error`, which may be NULL, and keeps it if it is the job's first. Returns false once the job
 * has failed. Any thread may call. */
bool batch_check(struct batch *batch, struct error *error);
