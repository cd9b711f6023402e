/* The .state folder of a batch, whose format docs/batch.md describes.
 *
 * No file in it is ever changed. A job adds packs, and then replaces the catalogue that names them, which is
 * the one step that a query sees. So a job may die at any moment. Packs that the catalogue no longer names
 * are removed when no query is running. */
#pragma once

#include <stdatomic.h>

#include "store/manifest.h"

#define STATE_CATALOGUE ".state/catalogue.sqlite"
#define STATE_CATALOGUE_COPY ".state/catalogue.sqlite.zst"
#define STATE_MANIFEST ".state/manifest.json"
#define STATE_QUERY_LOCK ".state/queries"
#define STATE_PENDING_SUFFIX ".pending"
#define STATE_LEDGER "ledger.jsonl"

enum state_use {
    STATE_FOR_JOB,   /* creates the folder, and keeps all other jobs out */
    STATE_FOR_MERGE, /* of a shard, which no job may change meanwhile */
    STATE_FOR_QUERY, /* a job may run meanwhile */
};

struct state {
    const char *folder;
    int lock;
    unsigned version;  /* of the format that `known` comes from; 0 if no job has finished */
    bool is_from_copy; /* the catalogue is damaged, so its copy was read */
    struct job_facts facts;
    struct manifest manifest;
    /* The spares, the files of the last job that has finished, and for a job also those that are pending. Of
     * two entries for one file the later counts. It owns the strings of the facts and the manifest too. */
    struct entry_list known;

    bool is_marked_unfinished;
    struct buffer scratch; /* for a job, the path of the scratch folder */
    atomic_uint scratch_count;
};

/* Whether the path is the folder of a batch. */
bool state_exists(const char *folder);

/* Call state_close() even after an error. */
struct error *state_open(struct state *state, const char *folder, enum state_use use);
void state_close(struct state *state);

/* These set `path` and return its text. Any thread may call. */
const char *state_path(const struct state *state, const char *name, struct buffer *path);
const char *state_scratch_path(struct state *state, const char *suffix, struct buffer *path);

/* Removes the files of a folder in the state, except those for whose name `stays` is true. It may be NULL. */
void state_empty_folder(const struct state *state, const char *name,
                        bool (*stays)(const void *context, struct slice name), const void *context);
