/* Gathers the stacks of files into one pack, in memory. Takes no locks. */
#pragma once

#include "profile/name_table.h"
#include "store/graft.h"
#include "store/pack.h"
#include "store/record.h"

/* Stacks of one file. The record's nodes are those of the tree, whose first level is that of events. */
struct file_stacks {
    const struct name_table *names;
    const struct stack_tree *tree;
    const struct record *record;
    bool has_last_tree; /* the tree and the table are those of the call before, unchanged */
};

struct pack_builder {
    struct name_table *names;
    struct stack_tree tree;
    struct buffer records;
    size_t record_count, stack_count;

    const struct name_table *source_names;
    uint64_t source_serial;
    struct id_map source_ids; /* to those of `names`, plus 2 so that GRAFT_LEFT_OUT too is not 0 */
    struct graft graft;
    struct record record;
};

void pack_builder_init(struct pack_builder *builder);
void pack_builder_deinit(struct pack_builder *builder);

/* Returns the place of the new record, with no pack. */
struct part pack_builder_add(struct pack_builder *builder, const struct file_stacks *stacks);

/* About how many bytes it takes, and a reader of the pack will. */
size_t pack_builder_memory(const struct pack_builder *builder);

/* Sets `bytes` to the pack's file, and describes that in `pack`. */
void pack_builder_finish(const struct pack_builder *builder, struct pack *pack, struct buffer *bytes);
