/* The other way from a sample's frame lines to a node, for frames that keep their functions, modules, source
 * lines or addresses. */
#pragma once

#include "formats/perf/perf_stack.h"

struct stack_end perf_details_resolve(struct perf_stack *stack, const struct perf_thread *thread);
