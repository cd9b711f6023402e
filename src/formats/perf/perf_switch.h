/* What perf's text says about context switches. */
#pragma once

#include "formats/perf/perf_header.h"
#include "profile/sample.h"

/* Whether the event fires when a thread leaves its CPU. */
bool perf_is_switch_event(struct slice name);

/* Sets the kind of a switch event's sample, and its ids from the payload, if it has one. */
void perf_switch_read_sample(struct sample *sample, struct slice payload);

/* Sets the kind of a PERF_RECORD_SWITCH line. False for a line that says nothing new. */
bool perf_switch_read_record(struct sample *sample, struct slice line);
