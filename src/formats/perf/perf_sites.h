/* The other way from a sample's frame lines to a node: as sites, which keep their addresses and modules
 * for debug information and for reports. */
#pragma once

#include "formats/perf/perf_stack.h"

struct stack_end perf_sites_resolve(struct perf_stack *stack, const struct perf_thread *thread);
