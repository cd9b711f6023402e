/* Records that wait for their turn. They come in runs that are in order already, so a heap of the runs sorts
 * them. Records of one time keep the order in which they are stored. Zero is empty. */
#pragma once

#include "formats/perf_data/block.h"

struct queued_run {
    uint64_t time;  /* of its first record */
    uint64_t place; /* decides between equal times */
    struct record_run run;
};

struct record_queue {
    VECTOR(struct queued_run) heap, arrivals;
    uint64_t runs_added, due_until;
    struct block *spent; /* of the run that was last taken to its end */
};

void record_queue_deinit(struct record_queue *queue);

/* Holds the run's block. None of its records is due before the next record_queue_make_due(). */
void record_queue_add(struct record_queue *queue, struct record_run run);

void record_queue_make_due(struct record_queue *queue, uint64_t until);

static inline bool record_queue_has_due(const struct record_queue *queue)
{
    return queue->heap.len && queue->heap.items[0].time <= queue->due_until;
}

/* The next records that are due: at least one, and no more once they have `size` bytes. Their block is valid
 * until the next call. */
struct record_run record_queue_take(struct record_queue *queue, size_t size);
