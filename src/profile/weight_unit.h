/* What the weights of a profile count. */
#pragma once

#include "base/slice.h"

enum unit_kind {
    UNIT_SAMPLES,
    UNIT_EVENTS,
    UNIT_NANOSECONDS,
};

struct weight_unit {
    enum unit_kind kind;
    struct slice name; /* as it follows a number: `samples`, `cycles`; of a time, what was timed: `cpu` */
};
