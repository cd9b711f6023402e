/* A record: the events of one file, each with its stacks and their weights. A stack is only the number of a
 * node, in a tree that the records of a pack share. */
#pragma once

#include "base/vector.h"
#include "profile/weight_unit.h"

enum record_flag {
    RECORD_IS_UNNAMED = 1 << 0,    /* the input names no event, so the label stands for its format */
    RECORD_IS_SECONDARY = 1 << 1,  /* see struct event */
    RECORD_IS_ESTIMATED = 1 << 2,  /* the stacks' samples are shared out by weight */
    RECORD_LACKS_DETAILS = 1 << 3, /* it comes from format 1, whose frames have only names */
};

struct record_stack {
    uint32_t node;
    uint64_t weight, samples;
};

struct record_event {
    struct slice label; /* the name of its output less `.folded`: the event's name with %XX */
    unsigned flags;     /* enum record_flag */
    struct unit_set units;
    uint64_t weight, samples; /* the sums over its stacks */
    size_t first, len;        /* in the record's `stacks` */
};

/* Zero is empty. Texts are borrowed. */
struct record {
    VECTOR(struct record_event) events;
    VECTOR(struct record_stack) stacks;
};

void record_deinit(struct record *record);

/* Sorts each event's stacks by node, and works out its sums. */
void record_pack(struct record *record, struct buffer *out);

/* False if the bytes are damaged. If `node_count` is 0, each event is left without its stacks. */
bool record_unpack(struct record *record, struct slice bytes, size_t node_count);

/* Appends the label of an event with this name. A very long one is cut, and ends in a hash. */
void record_append_label(struct buffer *out, struct slice name);
