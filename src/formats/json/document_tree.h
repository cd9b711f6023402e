/* The stacks of a document, as a tree whose nodes its samples name. Counting a sample then takes the same
 * time however deep its stack is. Zero is an empty tree. */
#pragma once

#include "formats/collector.h"

#define NODE_NONE UINT32_MAX

struct document_node {
    uint32_t parent; /* or NODE_NONE */
    uint32_t frame;  /* from collector_frame(); NODE_NONE for a node that stacks do not show */
    uint32_t place;  /* in the collector's tree, or 0 */
};

struct document_tree {
    VECTOR(struct document_node) nodes;
    id_vector placed, path;
    uint64_t generation; /* of the collector's tree, for which the places hold */
    unsigned samples;
};

void document_tree_deinit(struct document_tree *tree);

/* As collector_add(), but it adds no roots, and the sample's labels must be complete. The caller has ruled
 * out cycles and stacks past the limit. All samples below one outermost node must be of one event. */
void document_tree_count(struct document_tree *tree, struct collector *collector,
                         const struct added_sample *added, uint32_t node);
