/* Turns a sample's frame lines into a tree node when frames must keep their functions, modules, source lines
 * or addresses. perf_stack.h has the faster path for names alone. */
#pragma once

#include "formats/perf/perf_stack.h"

struct stack_end perf_details_resolve(struct perf_stack *stack, const struct perf_thread *thread);

/* After perf_stack_resolve_chain(): the node of the same stack, with details in its leaf alone. */
uint32_t perf_details_resolve_leaf(struct perf_stack *stack, const struct perf_thread *thread);
