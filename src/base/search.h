/* Binary search, for a place rather than an item. */
#pragma once

#include <stddef.h>

/* How many of `len` items meet a `condition` on `index` that holds up to some item and for none after it. */
#define search_count(index, len, condition) \
    __extension__({ \
        size_t search_low = 0, search_high = (len); \
        while (search_low < search_high) { \
            size_t index = (search_low + search_high) / 2; \
            if (condition) \
                search_low = index + 1; \
            else \
                search_high = index; \
        } \
        search_low; \
    })
