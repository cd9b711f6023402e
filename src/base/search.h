/* Binary search that returns a position, so the key need not be present. */
#pragma once

#include <stddef.h>

/* Counts the items for which `condition`, an expression in `index`, is true. They must all come first. */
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
