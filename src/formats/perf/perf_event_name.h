/* What the name of one of perf's events says. */
#pragma once

#include "base/buffer.h"

/* `cycles` for `cycles:u`. */
struct slice perf_event_without_modifiers(struct slice event);
/* Appends `cycles:P` for `cpu/cycles/P`, so that an event has one name on every kind of core. */
void perf_event_append_name(struct buffer *out, struct slice printed);
/* Whether its period is nanoseconds. */
bool perf_event_is_clock(struct slice event);
/* Whether it is the event of perf record --off-cpu, whose period is the nanoseconds that a thread waited. */
bool perf_event_is_wait(struct slice event);
