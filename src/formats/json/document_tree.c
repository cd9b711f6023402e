#include "formats/json/document_tree.h"

#include "base/threshold.h"

#define SAMPLES_BETWEEN_PAUSES THRESHOLD(4096, 3)

void document_tree_deinit(struct document_tree *tree)
{
    vector_deinit(&tree->nodes);
    vector_deinit(&tree->placed);
    vector_deinit(&tree->path);
}

static uint32_t place_of(struct document_tree *tree, struct collector *collector, uint32_t event,
                         uint32_t node)
{
    struct document_node *nodes = tree->nodes.items;

    if (tree->generation != collector->tree.generation) {
        while (tree->placed.len)
            nodes[tree->placed.items[--tree->placed.len]].place = 0;
        tree->generation = collector->tree.generation;
    }
    for (; node != NODE_NONE && !nodes[node].place; node = nodes[node].parent)
        vector_push(&tree->path, node);

    uint32_t place = node == NODE_NONE ? collector_event_node(collector, event) : nodes[node].place;
    while (tree->path.len) {
        node = tree->path.items[--tree->path.len];
        if (nodes[node].frame != NODE_NONE)
            place = stack_tree_child(&collector->tree, place, nodes[node].frame);
        nodes[node].place = place;
        vector_push(&tree->placed, node);
    }
    return place;
}

void document_tree_count(struct document_tree *tree, struct collector *collector,
                         const struct added_sample *added, uint32_t node)
{
    if (collector->pause.call && !(++tree->samples % SAMPLES_BETWEEN_PAUSES))
        collector->pause.call(collector->pause.context);
    if (!collector_wants(collector, added)) {
        collector_leave_out(collector, added);
        return;
    }

    struct event *event = collector_see(collector, &added->sample, true);
    if (added->why_no_time && collector->options->weight == WEIGHT_TIME)
        event->refusal = added->why_no_time;
    collector_note_unit(event, &added->unit);
    collector_count(collector, event, &added->sample,
                    place_of(tree, collector, added->sample.labels.event, node));
}
