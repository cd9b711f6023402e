"""pprof and speedscope files hold exactly the folded stacks."""
from collections import defaultdict

from exports import read_pprof, read_speedscope

from .. import generate
from ..case import as_unicode, expect
from ..folding import fold, in_time_order, merge_neighbours, totals
from ..naming import plain_event
from ..options import Drawer


def weighs_time(folded, options):
    """By docs/flame-graphs.md."""
    event = plain_event(options.get("--event-filter") or folded.event or "")
    return ("--off-cpu" in options or options.get("--weight") == "time"
            or event in ("cpu-clock", "task-clock", "jdk.JavaMonitorEnter") and options.get("--weight") != "samples")


def check_threads(profiles, folded):
    threads = defaultdict(list)
    for item in in_time_order(folded):
        threads[item.sample.pid, item.sample.tid].append(item)
    expect("the threads' stacks", sorted(profiles.values()),
           sorted([(as_unicode(stack), weight) for stack, weight in merge_neighbours(items)]
                  for items in threads.values()))


def check(case):
    format, is_in_order = case.random.choice([("pprof", False), ("speedscope", False), ("speedscope", True)])
    inputs = case.inputs(generate.TIMED, 1) if is_in_order else case.inputs([*generate.ALL, generate.fractions])
    options = {**Drawer(case, inputs).folding(), "--format": format, "--time-order": [True] * is_in_order}
    folded = fold(inputs, options)
    output = case.output("collapse", inputs, options, folded.status)
    if output is None:
        return
    if is_in_order and folded.counted:
        return check_threads(read_speedscope(output), folded)
    is_of_one_kind = len(inputs) == 1 and inputs[0].samples[0].period is not None and inputs[0].format != "folded"
    if format == "pprof" and folded.counted and is_of_one_kind and "--all-events" not in options:
        is_bytes = "Allocation" in (options.get("--event-filter") or folded.event or "")
        unit = "bytes" if is_bytes and options.get("--weight") != "samples" else "count"
        expect("the unit", read_pprof(output)[1][-1][1], "nanoseconds" if weighs_time(folded, options) else unit)
    got = read_pprof(output)[0].items() if format == "pprof" else sum(read_speedscope(output).values(), [])
    expect("the stacks", sorted(got),
           sorted((as_unicode(stack), weight) for stack, weight in totals(folded.counted).items()))
