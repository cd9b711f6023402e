/* What the serial step hands to a worker as one chunk: samples, each with what was true at its time. */
#pragma once

#include "formats/perf_data/address_space.h"
#include "formats/perf_data/block.h"
#include "formats/perf_data/errand.h"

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
    uint64_t number;       /* unique within its recording, and never 0 */
    struct errand *errand; /* to run first, as others may wait for it; or NULL */
    uint64_t start_time;   /* of the recording's first sample */
    VECTOR(struct prepared_record) samples;
    size_t size; /* of their records */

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

/* The parcel must hold the block of the sample's record. */
static inline void parcel_add(struct parcel *parcel, const struct prepared_record *sample)
{
    parcel_hold_space(parcel, sample->user);
    parcel_hold_space(parcel, sample->kernel);
    vector_push(&parcel->samples, *sample);
    parcel->size += sample->len;
}

/* For a sample whose record and deferred chain lie elsewhere. */
void parcel_add_copy(struct parcel *parcel, struct prepared_record sample, struct slice record,
                     struct slice chain);
