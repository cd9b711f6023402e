/* The serial step for perf script text: what it is, how it is laid out, and where it may be cut. */
#pragma once

#include "formats/perf/perf_line.h"

bool perf_recognise(struct slice head);

/* `context` is a struct perf_layout. */
void perf_survey(void *context, struct slice head);
size_t perf_find_boundary(const void *context, struct slice lines);

bool perf_layout_knows_comm(const struct perf_layout *layout, struct slice comm);
