/* Small parts of the sentences that messages are made of. */
#pragma once

#include "base/buffer.h"

/* A list in a message names at most this many items, and gives a count of the rest. */
#define ITEMS_NAMED 8

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Ends a list of `count` items by saying how many of them it did not name. */
static inline void wording_count_the_unnamed(struct buffer *list, size_t count)
{
    if (count > ITEMS_NAMED)
        buffer_printf(list, " and %zu more", count - ITEMS_NAMED);
}
