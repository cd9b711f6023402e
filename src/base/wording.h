/* Small parts of the sentences that messages are made of. */
#pragma once

#include "base/buffer.h"

/* A list in a message names so many items, and counts the rest. */
#define ITEMS_NAMED 8

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Ends a list that has `count` items in all. */
static inline void wording_count_the_unnamed(struct buffer *list, size_t count)
{
    if (count > ITEMS_NAMED)
        buffer_printf(list, " and %zu more", count - ITEMS_NAMED);
}
