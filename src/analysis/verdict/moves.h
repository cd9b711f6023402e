/* Finds the changes that are only weight going from one function to another: by renaming, by inlining or its
 * reverse, or because a call now comes from elsewhere.
 *
 * A rise is explained only by a fall that the calls tie to it, and only up to the size of that fall. Two
 * functions that exist on both sides, and merely share a caller, explain nothing: one got slower and the
 * other faster. */
#pragma once

#include <math.h>

#include "analysis/verdict/call_graph.h"
#include "analysis/verdict/change.h"

/* Both set `moved` and `is_moved`, and own weights come first. The functions are judged, and still
 * in the order of the table. */
void moves_find_own(function_verdict_vector *functions, const struct series_table *table,
                    const struct call_graph *graph);
void moves_find_totals(function_verdict_vector *functions, const struct call_graph *graph);

/* 1 for a weight that came from next to nothing, -1 for one that went to it, and else 0. */
static inline int moves_novelty(double before, double after)
{
    return 50 * before < after ? 1 : 50 * after < before ? -1 : 0;
}

/* 1 for a rise, -1 for a fall, and 0 if nothing is found. */
static inline int moves_direction(const struct change *change)
{
    return change->is_found ? ORDER_OF(change->after, change->before) : 0;
}

/* Keeps `moved` within the change, and decides `is_moved`. What is left may be the noise of both functions,
 * or the `tolerated` part of the change. */
static inline void moves_settle(struct change *change, double tolerated)
{
    double size = change_size(change);

    change->moved = fmin(fmax(change->moved, fmin(size, 0)), fmax(size, 0));

    double rest = fabs(size - change->moved);
    change->is_moved = change->is_found && rest <= fabs(change->moved) &&
                       rest <= fmax(M_SQRT2 * change->margin, tolerated * fabs(size));
}
