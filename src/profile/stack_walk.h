/* Visits the stacks of a tree in the byte order of their folded text, without building that text. */
#pragma once

#include "base/buffer.h"
#include "profile/branch_index.h"
#include "profile/name_table.h"

struct stack_walk {
    /* After stack_walk_next(): the stack's node, and its frames from the root to the leaf. */
    uint32_t node;
    id_vector frames;
    size_t kept; /* how many leading frames it shares with the previous stack */

    const struct stack_tree *tree;
    const struct name_table *names;
    struct branch_index index;
    bool is_part;   /* it is a part of another walk, whose index it borrows */
    bool has_ended; /* the last stack_walk_next() returned false */
    id_vector path; /* the node of each frame */
    VECTOR(struct walk_step) pending;
};

/* Walks what lies below `top`. The tree must not change until the walk ends. */
void stack_walk_init(struct stack_walk *walk, const struct stack_tree *tree, const struct name_table *names,
                     uint32_t top);
/* A walk with no stacks, until stack_walk_hand_over() gives it some. It may run on another thread. */
void stack_walk_init_part(struct stack_walk *part, const struct stack_walk *whole);
void stack_walk_deinit(struct stack_walk *walk);

/* False after the last stack. */
bool stack_walk_next(struct stack_walk *walk);

/* Gives the next stacks, roughly `count` of them, to a part that has none left. False if there are none. */
bool stack_walk_hand_over(struct stack_walk *whole, struct stack_walk *part, size_t count);

/* The text of the current stack. Only the frames that differ from the last one's are looked up. */
struct stack_text {
    struct buffer bytes;
    VECTOR(size_t) ends; /* of each frame, with the `;` after it */
};

void stack_text_deinit(struct stack_text *text);

static inline void stack_text_update(struct stack_text *text, const struct stack_walk *walk)
{
    vector_reserve(&text->ends, walk->frames.len + 1);
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): room is reserved above */
    text->bytes.len = walk->kept ? text->ends.items[walk->kept - 1] : 0;
    for (size_t i = walk->kept; i < walk->frames.len; i++) {
        buffer_append(&text->bytes, name_table_get(walk->names, walk->frames.items[i]));
        buffer_append_byte(&text->bytes, ';');
        text->ends.items[i] = text->bytes.len;
    }
}
