#include "formats/perf_data/read_ahead.h"

#include <fcntl.h>

#include "base/descriptor.h"

void read_ahead_deinit(struct read_ahead *ahead)
{
    struct error *error = NULL;

    while (ahead->first)
        block_release(read_ahead_take(ahead, &error));
    error_destroy(error);
}

size_t block_read_more(struct block *block, int fd, uint64_t start, size_t len, struct error **error)
{
    ssize_t count =
        descriptor_read_at(fd, start + block->offset + block->len, block->bytes + block->len, len);

    if (count < 0) {
        error_keep_first(error, error_from_errno());
        return 0;
    }
    block->len += (size_t)count;
    return (size_t)count;
}

static void read_up_to(struct block_order *order, size_t len)
{
    const struct file_range *range = &order->range;

    len = MIN_OF(len, range->limit - range->offset);
    if (len > order->block->len)
        block_read_more(order->block, range->fd, range->start, len - order->block->len, &order->error);
}

/* The serial step checks the guess, as it knows where the block before has ended. */
static void read_by_guess(struct errand *errand)
{
    struct block_order *order = (struct block_order *)errand;
    struct block *block = order->block = block_create(order->range.offset, order->range.len + UINT16_MAX);

    read_up_to(order, order->range.len);

    size_t at = block_index(block, block_guess_start(block, order->metadata), order->metadata);
    if (at < block->len) {
        read_up_to(order, at + RECORD_HEADER_LEN);
        read_up_to(order, at + record_size(block_rest(block, at)));
        block_index(block, at, order->metadata);
    }
}

static void read_from_part(struct errand *errand)
{
    struct block_order *order = (struct block_order *)errand;

    order->block = block_create(order->range.offset, order->range.len);

    CLEANUP(descriptor_close) int fd = open(order->range.path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        order->error = error_from_errno();
    else
        block_read_more(order->block, fd, 0, order->range.len, &order->error);
    block_index(order->block, 0, order->metadata);
}

bool read_ahead_has_room(const struct read_ahead *ahead)
{
    return ahead->len <= 2 * ahead->errands->running + 1;
}

struct errand *read_ahead_order(struct read_ahead *ahead, struct file_range range)
{
    struct block_order *order = memory_new(struct block_order);

    order->metadata = ahead->metadata;
    order->range = range;
    *(ahead->first ? &ahead->last->next : &ahead->first) = order;
    ahead->last = order;
    ahead->len++;
    return errands_hand_out(ahead->errands, &order->errand, range.path ? read_from_part : read_by_guess);
}

struct block *read_ahead_take(struct read_ahead *ahead, struct error **error)
{
    struct block_order *order = ahead->first;

    if (!order || !order->errand.is_done)
        return NULL;

    struct block *block = order->block;
    error_keep_first(error, order->error);
    ahead->first = order->next;
    ahead->len--;
    free(order);
    return block;
}
