#include "store/graft.h"

void graft_deinit(struct graft *graft)
{
    vector_deinit(&graft->places);
    vector_deinit(&graft->path);
}

void graft_start(struct graft *graft, const struct stack_tree *from)
{
    vector_reserve(&graft->places, from->nodes.len);
    graft->places.len = from->nodes.len;
    explicit_bzero(graft->places.items, graft->places.len * sizeof(*graft->places.items));
}

uint32_t graft_new_stack(struct graft *graft, struct stack_tree *to, uint32_t top,
                         const struct stack_tree *from, uint32_t node)
{
    const struct stack_node *nodes = from->nodes.items;
    struct grafted *places = graft->places.items;

    for (; nodes[node].parent != STACK_ROOT && places[node].top_plus_1 != top + 1; node = nodes[node].parent)
        vector_push(&graft->path, node);

    uint32_t place = nodes[node].parent == STACK_ROOT ? top : places[node].node;
    while (graft->path.len) {
        node = graft->path.items[--graft->path.len];

        uint32_t frame =
            graft->translate ? graft->translate(graft->context, nodes[node].frame) : nodes[node].frame;
        if (frame != GRAFT_LEFT_OUT)
            place = stack_tree_child(to, place, frame);
        places[node] = (struct grafted){ top + 1, place };
    }
    return place;
}
