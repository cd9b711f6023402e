/* The stacks of a document, as a tree whose nodes its samples name. Counting a sample then takes the same
 * time however deep its stack is. Zero is an empty tree. */
#pragma once

#include "formats/collector.h"

#define CALL_NONE UINT32_MAX

struct call_node {
    uint32_t parent; /* or CALL_NONE */
    uint32_t frame;  /* from collector_frame(); CALL_NONE for a node that stacks do not show */
    uint32_t place;  /* in the collector's tree, or 0 */
};

struct call_tree {
    VECTOR(struct call_node) nodes;
    id_vector placed, path;
    uint64_t generation; /* of the collector's tree, for which the places hold */
    unsigned samples;
};

void call_tree_deinit(struct call_tree *tree);

/* As collector_add(), but it adds no roots, and the sample's labels must be complete. The caller has ruled
 * out cycles and stacks past the limit. All samples below one outermost node must be of one event. */
void call_tree_count(struct call_tree *tree, struct collector *collector, const struct added_sample *added,
                     uint32_t node);
