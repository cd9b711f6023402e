#include "base/arena.h"

#include "base/macros.h"
#include "base/memory.h"
#include "base/threshold.h"

struct arena_block {
    struct arena_block *older;
    char bytes[];
};

void arena_deinit(struct arena *arena)
{
    while (arena->block) {
        struct arena_block *older = arena->block->older;

        free(arena->block);
        arena->block = older;
    }
    *arena = (struct arena){ 0 };
}

static void add_block(struct arena *arena, size_t needed)
{
    size_t usual = MIN_OF(arena->size * 2 + KIB, THRESHOLD(64 * KIB, 64));
    size_t size = MAX_OF(needed, usual);
    struct arena_block *block = memory_resize(NULL, sizeof(*block) + size, 1);

    block->older = arena->block;
    *arena = (struct arena){ .block = block, .size = size };
}

struct slice arena_copy(struct arena *arena, struct slice text)
{
    if (arena->size - arena->used <= text.len)
        add_block(arena, text.len + 1);

    char *copy = arena->block->bytes + arena->used;
    if (text.len)
        memcpy(copy, text.data, text.len);
    copy[text.len] = '\0';
    arena->used += text.len + 1;
    return (struct slice){ copy, text.len };
}
