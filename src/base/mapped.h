/* Arrays that can reach hundreds of megabytes. Once large, they grow without being copied, count as memory
 * only where they are used, and go back to the system at once; malloc promises none of that. */
#pragma once

#include "base/vector.h"

/* New bytes are zero. `block` may be NULL if `old_size` is 0, and a `size` of 0 frees it. */
void *mapped_resize(void *block, size_t old_size, size_t size);

/* For a VECTOR, in place of the macros of the same names without `mapped_`. */
#define mapped_vector_set_capacity(vector, count) \
    do { \
        size_t new_capacity = (count); \
        (vector)->items = mapped_resize((vector)->items, (vector)->capacity * sizeof(*(vector)->items), \
                                        new_capacity * sizeof(*(vector)->items)); \
        (vector)->capacity = new_capacity; \
    } while (0)

#define mapped_vector_reserve(vector, count) \
    do { \
        if (UNLIKELY((count) > (vector)->capacity)) \
            mapped_vector_set_capacity(vector, vector_grown((vector)->capacity, (count))); \
    } while (0)

#define mapped_vector_push(vector, ...) \
    do { \
        mapped_vector_reserve(vector, (vector)->len + 1); \
        (vector)->items[(vector)->len++] = (__VA_ARGS__); \
    } while (0)

#define mapped_vector_deinit(vector) \
    do { \
        mapped_vector_set_capacity(vector, 0); \
        (vector)->len = 0; \
    } while (0)
