/* Copies single stacks from one tree into another. Each node is looked up once, however many stacks pass it.
 */
#pragma once

#include "profile/stack_tree.h"

#define GRAFT_LEFT_OUT UINT32_MAX

struct grafted {
    uint32_t top_plus_1, node;
};

/* Zero is empty. */
struct graft {
    /* Optional: gives the id that a frame has in the other tree, or GRAFT_LEFT_OUT. */
    uint32_t (*translate)(void *context, uint32_t frame);
    void *context;

    VECTOR(struct grafted) places; /* by node */
    id_vector path;
};

void graft_deinit(struct graft *graft);

/* Call it first, and again when either tree is replaced. */
void graft_start(struct graft *graft, const struct stack_tree *from);

uint32_t graft_new_stack(struct graft *graft, struct stack_tree *to, uint32_t top,
                         const struct stack_tree *from, uint32_t node);

/* The node in `to` of the stack that ends at `node`, where `top` stands for the node of its
 * event. */
static inline uint32_t graft_stack(struct graft *graft, struct stack_tree *to, uint32_t top,
                                   const struct stack_tree *from, uint32_t node)
{
    struct grafted place = graft->places.items[node];

    return LIKELY(place.top_plus_1 == top + 1) ? place.node : graft_new_stack(graft, to, top, from, node);
}
