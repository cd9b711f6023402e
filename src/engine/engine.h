/* The pipeline.
 *
 * Inputs wait in a queue. A free worker opens the next one or, if none is left, joins the open one that has
 * the fewest workers. So no more inputs are open than there are workers, many small files keep all of them
 * busy, and so does one large file.
 *
 * The workers of an input take turns at its reader, under a lock. In its turn a worker gets one chunk, which
 * ends at a sample boundary. From a plain file it gets only a range of offsets, and reads the bytes after its
 * turn. From a stream it gets the bytes, so the worker whose turn it is runs the decompressor. Each worker
 * has one buffer and holds one chunk, so nothing is read before a worker is free for it, and that bounds the
 * memory for input. If no boundary is found, the worker keeps the lock while it parses, and the record that
 * it could not finish starts the next chunk.
 *
 * A worker parses into a tree and a cache of its own. It gives the tree to the input's merger when the tree
 * passes a limit on its nodes, and on leaving the input. The last worker to leave reports the input's result,
 * which is the same for any number of threads and any chunk size. */
#pragma once

#include <stdatomic.h>

#include "formats/format.h"
#include "input/kept_text.h"
#include "profile/profile.h"

struct input_result {
    size_t index;
    const struct format *format; /* NULL if it is empty or was not recognised */
    const char *caveat;          /* why it may be no profile, though it was read as one; or NULL */
    uint64_t text_bytes;
    struct outcome outcome;  /* without the events, which are in the profile */
    struct profile *profile; /* NULL if the input was refused */
    struct kept_text text;   /* only if the options have `needs.text` */
};

struct engine_job {
    const char *const *paths; /* one that is NULL is left out, and has no result */
    size_t path_count;
    const struct read_options *options;
    const struct format *format; /* default: recognise each input */
    struct name_table *names;
    unsigned threads;              /* default: one per CPU */
    size_t chunk_size;             /* default: 512 KiB, or less under `memory_limit` */
    bool takes_only_regular_files; /* so it never waits for a FIFO or a device */
    size_t memory_limit;           /* for the workers' caches and trees; default: what is fastest */

    /* If set, gets the stacks of an input whenever they have outgrown `node_limit`, and the result then has
     * only the rest. Calls for one input do not overlap. Never called for an input with a timeline. */
    void (*overflow)(void *context, size_t index, const struct format *format, struct profile *profile);
    size_t node_limit;

    /* With `overflow`, a job may give these in place of `names`. The engine then has a table of its own, and
     * replaces it whenever that takes about `name_limit`: the workers stop between two chunks, and all stacks
     * overflow. One input with a timeline or a whole reader is always read to its end first. */
    size_t name_limit;
    void (*move_names)(void *context, struct name_table *from, struct name_table *to);

    /* If set, this empty profile gets the stacks and timelines of all inputs that are not refused. Each is
     * added by the worker that ends it, while others add theirs. The results' profiles then have only events.
     */
    struct profile *joined;

    /* If set, gets all timed samples as soon as they are read, with the tree of their stacks and the events
     * that their chunk has seen. The result then has neither stacks nor samples. Called on several threads at
     * once. */
    void (*take_samples)(void *context, const struct stack_tree *tree, const struct timed_sample *samples,
                         size_t len, const struct event_table *events);

    const atomic_bool *is_cancelled; /* optional: once it is true, no further input is begun */

    /* Called once per input, in any order, perhaps on several threads at once. It may move things out of
     * the result, and leave zeros. */
    void (*finished)(void *context, struct input_result *result);
    /* Called about ten times a second on the caller's thread, with the bytes of the files. May be NULL. */
    void (*progress)(void *context, uint64_t bytes_done);
    void *context;
};

/* Fails only if no thread can be started. Errors in an input are reported in that input's result. */
struct error *engine_run(const struct engine_job *job);
