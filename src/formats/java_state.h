/* The states of a Java thread. */
#pragma once

#include "base/slice.h"

enum java_state {
    JAVA_RUNNABLE,
    JAVA_BLOCKED,
    JAVA_WAITING,
    JAVA_TIMED_WAITING,
    JAVA_NEW,
    JAVA_TERMINATED,
    JAVA_UNKNOWN,
    JAVA_STATE_COUNT,
};

#define JAVA_ALL_STATES ((1U << JAVA_STATE_COUNT) - 1)

/* Ends in NULL. */
extern const char *const java_state_names[JAVA_STATE_COUNT + 1];

/* Of a name that Thread.State or HotSpot uses; else JAVA_UNKNOWN. */
enum java_state java_state_parse(struct slice word);

/* Likewise of a name that Android's runtime uses, or Dalvik before it. */
enum java_state java_state_parse_android(struct slice word);
