/* What is done before perf script text is parsed in parallel: recognising it, learning which fields it has,
 * and finding where chunks may end. */
#pragma once

#include "formats/format.h"
#include "formats/perf/perf_line.h"

enum likelihood perf_recognise(struct slice head);
bool perf_is_proven(struct slice head);

/* `context` is a struct perf_layout. */
struct error *perf_survey(void *context, struct slice head, const struct read_options *options);
bool perf_is_settled(const void *context);
void perf_follow(void *context, struct slice lines);
size_t perf_find_boundary(const void *context, struct slice lines);

bool perf_layout_knows_comm(const struct perf_layout *layout, struct slice comm);
