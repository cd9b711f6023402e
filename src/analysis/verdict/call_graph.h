/* The calls of both sides together, with their mean weights in the terms that a verdict judges. */
#pragma once

#include "analysis/verdict/series.h"

struct call_change {
    uint32_t caller, callee; /* indexes in the series table; the roots' caller is one past the last */
    double before, after;
};

struct call_graph {
    VECTOR(struct call_change) calls; /* by caller, then by callee */
    size_t *starts;                   /* by caller: its first call, which ends those of the caller before */
};

void call_graph_init(struct call_graph *graph, const struct series_table *table, enum scale scale);
void call_graph_deinit(struct call_graph *graph);
