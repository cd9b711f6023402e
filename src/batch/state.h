/* The .state folder of a batch, whose format docs/batch.md describes. A result is written before the
 * journal line that names it, and all else is replaced whole, so a job may die at any moment. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "batch/entry.h"
#include "batch/layout.h"

#define STATE_VERSION 1
#define STATE_JOURNAL ".state/journal.tsv"
#define STATE_LEDGER "ledger.jsonl"

/* Strings are never NULL. */
struct manifest {
    const char *options; /* the folding options: those that change a file's stacks */
    struct layout layout;
    unsigned shard, shard_count;
    const char *digest;    /* a hash of the settings and the journal; empty while a job is unfinished */
    string_vector outputs; /* the files that a job may have put in the folder */
    unsigned readers;      /* the READERS_VERSION that made the results; 0 if it is not recorded */
};

struct state {
    const char *folder;
    int lock, journal;
    bool is_new, is_marked_unfinished;
    struct manifest manifest;
    struct entry_list known; /* in the journal's order; its arena holds the manifest's strings too */
    size_t spare_count;      /* how many of `known`, at its start, are files that the last job left out */
    struct buffer scratch;   /* the path of the scratch folder, unless the state is read-only */
    atomic_uint scratch_count;
};

/* Creates the folder unless `is_read_only`, locks it and reads it. Call state_close() even after an error. */
struct error *state_open(struct state *state, const char *folder, bool is_read_only);
void state_close(struct state *state);

/* These set `path` and return its text. Any thread may call. */
const char *state_path(const struct state *state, const char *name, struct buffer *path);
const char *state_result_path(const struct state *state, const char *id, struct buffer *path);
const char *state_scratch_path(struct state *state, const char *suffix, struct buffer *path);

/* Makes a file of the scratch folder the entry's result, and notes its size. Any thread may call. */
struct error *state_take_result(const struct state *state, const char *scratch_path, struct entry *entry);

/* Whether the result that the entry names is there, at its full size. */
bool state_has_result(const struct state *state, const struct entry *entry);

struct error *state_write_manifest(struct state *state, const struct manifest *manifest);

/* Writes the digest of a job that has ended with these entries: 32 hex digits and a NUL. */
void state_make_digest(const struct manifest *manifest, const struct entry_list *list, char *digest);

/* Empties the manifest's digest, so that --merge refuses the folder until `job` has ended. Only the first
 * call writes. */
struct error *state_mark_unfinished(struct state *state, const struct manifest *job);

/* Appends to the journal. One thread at a time may call. */
struct error *state_remember(struct state *state, const struct entry *entry);

/* Makes the journal hold exactly `list`, keeps `spares` beside it, and removes all other results. */
struct error *state_keep_only(struct state *state, const struct entry_list *list,
                              const struct entry_list *spares);

/* Removes the results that the journal and the spares did not name when the state was opened. */
void state_discard_new_results(const struct state *state);

/* Puts `text` at `name` in the folder, whole or not at all. */
struct error *state_replace_file(struct state *state, const char *name, struct slice text);
