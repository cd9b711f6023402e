/* The data of an explorer is a series of named columns, which page/payload.js reads. A column is stored as
 * its name and its bytes, each after its length. Numbers are varints, as in protocol buffers. */
#pragma once

#include "base/protobuf.h"

static inline void column_put(struct buffer *column, uint64_t number)
{
    protobuf_put_varint(column, number);
}

static inline void column_put_text(struct buffer *column, struct slice text)
{
    column_put(column, text.len);
    buffer_append(column, text);
}

enum column {
    /* Texts */
    COLUMN_NAMES,
    COLUMN_COMMS,
    COLUMN_OVER_VALUES, /* by tick */
    COLUMN_BY_VALUES,   /* by lane */
    /* Texts for command lines */
    COLUMN_OPERANDS,
    COLUMN_OPERANDS_BEFORE,
    COLUMN_VERDICT_WORDS,
    COLUMN_OPTIONS,
    /* By node, with callers first. A node's entry in CALLEES is 0 where its caller's name calls it for the
     * first time, and the name is then next in NEW_CALLEES. Otherwise it is N for the Nth name that was new
     * there. */
    COLUMN_CHILD_COUNTS,
    COLUMN_CALLEES,
    COLUMN_NEW_CALLEES,
    /* By leaf, which is a stack and the source line that it ends in. */
    COLUMN_LEAF_NODE_STEPS,
    COLUMN_LEAF_FILES,
    COLUMN_LEAF_LINES,
    /* By lane, which is a thread on a CPU. Numbers have 2 added, and 0 is unknown. */
    COLUMN_LANE_PIDS,
    COLUMN_LANE_TIDS,
    COLUMN_LANE_CPUS,
    COLUMN_LANE_COMMS,
    /* By row, which is a sample or the sum of a stack's. Those that would say nothing are empty. */
    COLUMN_LEAVES,
    COLUMN_WEIGHTS,
    COLUMN_WEIGHTS_BEFORE,
    COLUMN_COUNTS,
    COLUMN_LANES,
    COLUMN_TICK_STEPS,
    COLUMN_COUNT,
};

struct columns {
    struct buffer of[COLUMN_COUNT];
};
