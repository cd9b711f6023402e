/* The nodes of a .cpuprofile. They may come in any order, and be named before they are described. */
#pragma once

#include "formats/json/document_tree.h"
#include "formats/json/json_stream.h"

struct node_details {
    int64_t id;
    uint64_t samples;
    uint32_t depth; /* 0 until it is known */
    bool is_described;
};

struct cpuprofile_nodes {
    struct collector *collector;
    struct json_stream *stream;
    struct document_tree tree;
    VECTOR(struct node_details) details; /* beside the nodes of the tree */
    id_vector small_ids;                 /* id to index plus 1 */
    struct id_map large_ids;

    struct frame_cache frames; /* by the text of a callFrame */
    id_vector children;
    struct buffer name, url;
};

void cpuprofile_nodes_init(struct cpuprofile_nodes *nodes, struct collector *collector,
                           struct json_stream *stream);
void cpuprofile_nodes_deinit(struct cpuprofile_nodes *nodes);

uint32_t cpuprofile_nodes_intern(struct cpuprofile_nodes *nodes, int64_t id);

/* The index of the node with this id, which is added if it is new. */
static inline uint32_t cpuprofile_nodes_find(struct cpuprofile_nodes *nodes, int64_t id)
{
    if (LIKELY((uint64_t)id < nodes->small_ids.len && nodes->small_ids.items[id]))
        return nodes->small_ids.items[id] - 1;
    return cpuprofile_nodes_intern(nodes, id);
}

/* Reads the array `nodes`. */
void cpuprofile_nodes_read(struct cpuprofile_nodes *nodes);

/* Whether they form one tree, within the limit of depth, that has all nodes with samples. If not, the stream
 * gets a fault. */
bool cpuprofile_nodes_check(struct cpuprofile_nodes *nodes);
