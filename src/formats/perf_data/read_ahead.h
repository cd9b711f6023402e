/* Blocks that workers read and index before the serial step needs them, in the order in which it will. Zero,
 * with the first two members set, is empty. */
#pragma once

#include "base/error.h"
#include "formats/perf_data/block.h"
#include "formats/perf_data/errand.h"

struct file_range {
    uint64_t offset;
    size_t len;

    /* Either it is whole records of a folder's file. That is opened each time, as there may be thousands. */
    const char *path;

    /* Or it starts and ends anywhere. A last record that it cuts is then read too, but not beyond `limit`. */
    int fd;
    uint64_t start; /* in the file, of what offsets count from */
    uint64_t limit;
};

struct block_order {
    struct errand errand;
    const struct metadata *metadata;
    struct file_range range;
    struct block *block; /* shorter than the range if the file is, or after an error */
    struct error *error;
    struct block_order *next;
};

struct read_ahead {
    struct errands *errands;
    const struct metadata *metadata; /* must not change while errands are running */
    struct block_order *first, *last;
    size_t len;
};

/* No errand may be running. */
void read_ahead_deinit(struct read_ahead *ahead);

/* Whether another order is of use. This bounds the memory, by the number of workers that are reading. */
bool read_ahead_has_room(const struct read_ahead *ahead);

struct errand *read_ahead_order(struct read_ahead *ahead, struct file_range range);

/* The block of the first order, which the caller then owns; NULL if there is none or it is not done. */
struct block *read_ahead_take(struct read_ahead *ahead, struct error **error);

/* Appends the next `len` bytes of a file to the block, and returns how many there were. */
size_t block_read_more(struct block *block, int fd, uint64_t start, size_t len, struct error **error);
