/* What the weights of an event count. */
#pragma once

#include "base/buffer.h"

enum unit_kind {
    UNIT_UNKNOWN, /* as in folded text, and so taken to fit any other */
    UNIT_SAMPLES,
    UNIT_EVENTS,
    UNIT_NANOSECONDS,
    UNIT_BYTES,
};

struct weight_unit {
    enum unit_kind kind;
    /* As it follows a number: `samples`, `cycles`; of a time, what was timed: `cpu`. It is static, or lies in
     * the name table. */
    struct slice name;
};

#define UNIT_OF_SAMPLES ((struct weight_unit){ UNIT_SAMPLES, SLICE("samples") })

/* The units that have been added up. Zero is none. Of more than two, the same two stay in any order of
 * adding. */
struct unit_set {
    struct weight_unit first, second;
};

void unit_set_add(struct unit_set *set, struct weight_unit unit);

static inline void unit_set_merge(struct unit_set *set, const struct unit_set *more)
{
    unit_set_add(set, more->first);
    unit_set_add(set, more->second);
}

static inline bool unit_set_is_mixed(const struct unit_set *set)
{
    return set->second.kind != UNIT_UNKNOWN;
}

/* For a message, as in `samples` or `nanoseconds of cpu time`. */
void weight_unit_describe(struct buffer *out, struct weight_unit unit);
