/* The .state folder of a batch, whose format docs/batch.md describes. A result is written before the
 * journal line that names it, and all else is replaced whole, so a job may die at any moment. */
#pragma once

#include <stdatomic.h>

#include "base/error.h"
#include "batch/entry.h"
#include "batch/layout.h"

#define STATE_VERSION 1

/* Strings are never NULL. */
struct manifest {
    const char *options; /* those that shape a file's result */
    struct layout layout;
    unsigned shard, shard_count;
    const char *digest; /* of all that the folder's results were made from; empty while a job is unfinished */
    string_vector outputs; /* the files that a job may have put in the folder */
};

struct state {
    const char *folder;
    int lock, journal;
    bool is_new;
    struct manifest manifest;
    struct entry_list known; /* in the journal's order; its arena holds the manifest's strings too */
    struct buffer scratch;   /* the path of that folder, unless the state is read-only */
    atomic_uint scratch_count;
};

/* Creates the folder unless `is_read_only`, locks it and reads it. Call state_close() even after an error. */
struct error *state_open(struct state *state, const char *folder, bool is_read_only);
void state_close(struct state *state);

/* These set `path` and return its text. Any thread may call. */
const char *state_result_path(const struct state *state, const char *id, struct buffer *path);
const char *state_scratch_path(struct state *state, const char *suffix, struct buffer *path);

/* Makes a file of the scratch folder the entry's result, and notes its size. Any thread may call. */
struct error *state_take_result(const struct state *state, const char *scratch_path, struct entry *entry);

/* Whether the result that the entry names is there, at its full size. */
bool state_has_result(const struct state *state, const struct entry *entry);

struct error *state_write_manifest(struct state *state, const struct manifest *manifest);

/* Appends to the journal. One thread at a time may call. */
struct error *state_remember(struct state *state, const struct entry *entry);

/* Makes the journal hold exactly these entries, and removes all other results. */
struct error *state_keep_only(struct state *state, const struct entry_list *list);

/* Puts `text` at `name` in the folder, whole or not at all. */
struct error *state_replace_file(struct state *state, const char *name, struct slice text);
