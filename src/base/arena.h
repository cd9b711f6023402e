/* Holds many small strings, which never move and are freed together. A zeroed one is empty. No locking. */
#pragma once

#include "base/slice.h"

struct arena {
    struct arena_block *block;
    size_t used, size; /* of the newest block */
};

void arena_deinit(struct arena *arena);

/* The copy is followed by a NUL. */
struct slice arena_copy(struct arena *arena, struct slice text);
