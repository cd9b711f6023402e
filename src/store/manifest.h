/* What a job has been asked to do, and how far it has got. */
#pragma once

#include "base/error.h"
#include "store/entry.h"
#include "store/layout.h"

#define STATE_VERSION 2

/* Strings are never NULL. The catalogue holds these; in format 1, manifest.json did. */
struct job_facts {
    const char *options; /* the folding options: those that change a file's stacks */
    struct layout layout;
    unsigned shard, shard_count;
    unsigned readers; /* the READERS_VERSION that made the results; 0 if it is not recorded */
    bool keeps;       /* a job has had --keep */
};

#define NO_JOB_FACTS ((struct job_facts){ "", { "", "" }, 0, 1 })

/* The file manifest.json. */
struct manifest {
    unsigned version;      /* 0 if there is none */
    const char *digest;    /* a hash of the catalogue and the ledger; empty while a job is unfinished */
    string_vector outputs; /* the files that a job may have put in the folder */
};

/* Only format 1 sets `facts`. The strings go into `owner`. */
struct error *manifest_read(struct manifest *manifest, struct job_facts *facts, struct entry_list *owner,
                            const char *folder);

void manifest_append(struct buffer *out, const char *digest, const string_vector *outputs);
