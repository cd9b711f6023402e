/* A typed array that grows. A zeroed struct is empty, and growing moves the items. Arguments are evaluated
 * more than once. */
#pragma once

#include <stdint.h>

#include "base/macros.h"
#include "base/memory.h"

#define VECTOR(type) \
    struct { \
        type *items; \
        size_t len, capacity; \
    }

/* Makes room for `count` items in all. */
#define vector_reserve(vector, count) \
    do { \
        if (UNLIKELY((count) > (vector)->capacity)) { \
            (vector)->capacity = vector_grown((vector)->capacity, (count)); \
            (vector)->items = memory_resize((vector)->items, (vector)->capacity, sizeof(*(vector)->items)); \
        } \
    } while (0)

#define vector_push(vector, ...) \
    do { \
        vector_reserve(vector, (vector)->len + 1); \
        (vector)->items[(vector)->len] = (__VA_ARGS__); \
        (vector)->len++; \
    } while (0)

#define vector_for_each(item, vector) \
    for (__typeof__(*(vector)->items) *(item) = (vector)->items; \
         (item) && (item) < (vector)->items + (vector)->len; (item)++)

#define vector_last(vector) (&(vector)->items[(vector)->len - 1])

#define vector_sort(vector, compare) \
    do { \
        if ((vector)->len > 1) \
            qsort((vector)->items, (vector)->len, sizeof(*(vector)->items), (compare)); \
    } while (0)

#define vector_deinit(vector) (free((vector)->items), *(vector) = (__typeof__(*(vector))){ 0 })

static inline size_t vector_grown(size_t capacity, size_t needed)
{
    return MAX_OF(needed, capacity * 2 + 8);
}

typedef VECTOR(uint32_t) id_vector;
typedef VECTOR(const char *) string_vector;
