/* Both of perf's formats serve all of these. */
#pragma once

#include <stddef.h>

static const char *const perf_commands[] = {
    "collapse",
    "collapse --all-events --tid --all --addrs",
    "collapse --all-events --raw-names --no-comm --weight=samples",
    "collapse --srcline --context --full-source-path",
    "collapse --demangle --strip-ids --fold-recursion --hide=a",
    "collapse --time=+0.001, --only-comm=[a-z] --weight=time",
    "collapse --off-cpu",
    "collapse --time-order --format=speedscope",
    "report -s comm,dso,symbol,srcline --children --parent=main",
    "runs --gaps --min-samples=1 --format=svg",
    "runs --by=thread --min-samples=2 --format=json",
    "flamegraph --flamechart",
    NULL,
};
