/* What the serial step hands to a worker as one chunk: samples, each with what was true at its time. */
#pragma once

#include "formats/perf_data/address_space.h"
#include "formats/perf_data/block.h"
#include "formats/perf_data/errand.h"
#include "symbols/place_memo.h"

struct prepared_record {
    const struct attr *attr;  /* gives the record's layout */
    const struct attr *event; /* what it counts for; not `attr` for a member of a group */
    struct address_space *user, *kernel;
    const char *record, *deferred_chain;
    uint16_t len, deferred_len;
    int32_t pid, tid;
    uint64_t rise; /* of a group's counter, which is then its period; or 0 */
    uint64_t number;
    char comm[16];
};

/* It holds each block and address space of its samples once, since workers would fight over their counts. */
struct parcel {
    uint64_t number;         /* unique within its recording, and never 0 */
    struct errand *errand;   /* to run first, as others may wait for it; or NULL */
    uint64_t start_time;     /* of the recording's first sample */
    struct place_memo *memo; /* the recording's; or NULL */
    struct buffer *samples;  /* borrowed; an array of struct prepared_record */
    size_t size;             /* of their records */

    VECTOR(struct block *) blocks;
    VECTOR(struct address_space *) spaces;
    struct arena copies;
};

void parcel_deinit(struct parcel *parcel);

static inline void parcel_hold_block(struct parcel *parcel, struct block *block)
{
    if (block->last_parcel == parcel->number)
        return;
    block->last_parcel = parcel->number;
    vector_push(&parcel->blocks, block_hold(block));
}

static inline void parcel_hold_space(struct parcel *parcel, struct address_space *space)
{
    if (!space || space->last_parcel == parcel->number)
        return;
    space->last_parcel = parcel->number;
    vector_push(&parcel->spaces, address_space_hold(space));
}

/* Where to write a sample, which counts once parcel_add() is called. */
static inline struct prepared_record *parcel_next_sample(struct parcel *parcel)
{
    return (struct prepared_record *)(void *)buffer_reserve(parcel->samples, sizeof(struct prepared_record));
}

/* The parcel must hold the block of the sample's record. */
static inline void parcel_add(struct parcel *parcel, const struct prepared_record *next_sample)
{
    parcel_hold_space(parcel, next_sample->user);
    parcel_hold_space(parcel, next_sample->kernel);
    parcel->samples->len += sizeof(*next_sample);
    parcel->size += next_sample->len;
}

/* For a sample whose record and deferred chain lie elsewhere. */
void parcel_add_copy(struct parcel *parcel, struct prepared_record sample, struct slice record,
                     struct slice chain);

/* A chunk is the samples, and then the parcel itself. So they lie in memory that the worker uses again and
 * again. */
void parcel_close(struct parcel *parcel);
/* The caller owns the parcel. Returns the number of samples. */
size_t parcel_open(struct slice chunk, struct parcel *parcel, const struct prepared_record **samples);
