/* A piece of a recording in memory, with an index of its records. Records are never copied out of it: whoever
 * needs one holds its block. Only one thread at a time may use more than its bytes. */
#pragma once

#include <stdatomic.h>

#include "base/threshold.h"
#include "formats/perf_data/metadata.h"

/* So much is read or unpacked at a time. */
#define BLOCK_LEN THRESHOLD(256 * KIB, 200)

/* What the serial step must know of a record, so that it need not touch the record itself. */
struct indexed_record {
    uint64_t time;     /* 0 for one that is not sorted by time */
    struct attr *attr; /* only of a plain sample: one with no counters, no wait and no deferred chain */
    int32_t pid, tid;
    uint32_t at : 31, is_in_kernel : 1;
    uint16_t len;
    uint16_t run_len; /* set in the first record of each run */
};

struct block {
    atomic_uint holders;
    uint64_t last_parcel; /* that has taken a hold on it */
    uint64_t offset;      /* in its file */
    size_t len, capacity;
    VECTOR(struct indexed_record) records;
    unsigned version; /* of the metadata when it was last indexed */
    _Alignas(16) char bytes[];
};

/* Neighbours in a block whose times do not fall, or which all have none. */
struct record_run {
    struct block *block;
    uint32_t first, end;
    unsigned version; /* of the metadata when they were indexed */
    unsigned part;    /* of a folder: N + 1 for data.N */
};

struct block *block_create(uint64_t offset, size_t capacity);
struct block *block_hold(struct block *block);
/* Any thread may call. Does nothing with NULL. */
void block_release(struct block *block);

/* Adds the records from `at` on to the index, and returns where it stopped: before a record that is cut or
 * corrupt, or that the perf tool wrote and that is not the end of a round. */
size_t block_index(struct block *block, size_t at, const struct metadata *metadata);

/* Records have no mark at their start, so this is only an early place from which several plausible headers
 * follow each other; or the block's length. */
size_t block_guess_start(const struct block *block, const struct metadata *metadata);

static inline struct slice block_rest(const struct block *block, size_t at)
{
    return (struct slice){ block->bytes + at, block->len - at };
}

static inline struct slice block_record(const struct block *block, const struct indexed_record *record)
{
    return (struct slice){ block->bytes + record->at, record->len };
}

static inline const struct indexed_record *run_first(const struct record_run *run)
{
    return &run->block->records.items[run->first];
}

static inline const struct indexed_record *run_last(const struct record_run *run)
{
    return &run->block->records.items[run->end - 1];
}

static inline size_t run_size(const struct record_run *run)
{
    return run_last(run)->at + run_last(run)->len - run_first(run)->at;
}
