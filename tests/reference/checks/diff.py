"""Two profiles side by side: as text, as a table of functions, and drawn."""
from collections import Counter
from fractions import Fraction

from .. import generate
from ..case import as_shown, expect, expect_near, lines_of
from ..folding import as_lines, default_event, fold, is_of_event, totals
from ..naming import merged_event
from ..options import Drawer
from . import flamegraph


def events_of(source, options):
    """Those that count. Folded text has none, and so compares with anything."""
    if source.format in ("jstack", "cpuprofile", "backtrace", "goroutines"):
        return {source.format}
    events = [sample.event for sample in source.samples if sample.event and is_of_event(sample, None, options)]
    return set(map(merged_event, events if "--all-events" in options or not events else [default_event(events)]))


def normalized(before, after):
    old, new = sum(before.values()), sum(after.values())
    return {stack: weight * new // (old or 1) for stack, weight in before.items()}


def shares(stacks):
    """Each function's percentage, alone and with its callees."""
    own, with_callees, total = Counter(), Counter(), sum(stacks.values()) or 1
    for stack, weight in stacks.items():
        frames = as_shown(stack).split(";")
        own[frames[-1]] += weight
        for frame in set(frames):
            with_callees[frame] += weight
    return [Counter({name: Fraction(100 * weight, total) for name, weight in sums.items()})
            for sums in (own, with_callees)]


def check_table(output, before, after, limit):
    (own_before, all_before), (own_after, all_after) = shares(before), shares(after)
    want = {name: [own_after[name] - own_before[name], own_before[name], own_after[name],
                   all_after[name] - all_before[name], all_before[name], all_after[name]]
            for name in {*all_before, *all_after}}
    changes = sorted((row[0] for row in want.values()), reverse=True)
    changes = changes if len(changes) <= 2 * limit else changes[:limit] + changes[-limit:]
    heading, *lines = output.decode(errors="replace").split("\n\n")[0].split("\n")
    rows = [(line[heading.index("Function"):], line.split()[:6]) for line in lines] if want else []
    expect("the number of functions", len(dict(rows)), len(changes))
    for (name, cells), change in zip(rows, changes):
        expect(f"whether {name} is a function", True, name in want)
        expect_near(f"the change at the place of {name}", float(want[name][0]), change, 1e-9)
        for cell, share in zip(cells, want[name]):
            expect_near(f"a share of {name}", float(cell.rstrip("%")), share, 0.00501)


def check(case):
    inputs = case.inputs([*generate.ALL, generate.fractions], 2)
    drawer = Drawer(case, inputs)
    options = drawer.folding()
    drawer.maybe(0.4, "--normalize")
    drawer.maybe(0.3, "--strip-hex")
    format = options["--format"] = case.random.choice(["folded", "folded", "table", "svg"][:3 if case.is_large else 4])
    if format == "table":
        drawer.maybe(0.6, "--limit", drawer.one_of(1, 3, 10**6))
    if format == "svg":
        options.pop("--normalize", None)
        flamegraph.draw_options(drawer)

    sides = [fold([source], options) for source in inputs]
    before, after = (totals(side.counted) for side in sides)
    old_events, new_events = (events_of(source, options) for source in inputs)
    fails = any(side.status for side in sides) or bool(old_events - new_events and new_events - old_events)
    output = case.output("diff", inputs, options,
                         int(fails or format == "svg" and not any([*before.values(), *after.values()])))
    if output is None:
        return
    if format == "table":
        check_table(output, before, after, options.get("--limit", 20))
    elif format == "svg":
        flamegraph.check_graph(output, [after, before], options)
    else:
        before = normalized(before, after) if "--normalize" in options else before
        expect("the lines", lines_of(output),
               as_lines((stack, before.get(stack, 0), after.get(stack, 0)) for stack in sorted({*before, *after})))
        if not case.is_large and any([*before.values(), *after.values()]) and case.chance(0.3):
            (case.folder / "comparison").write_bytes(output)
            case.piped = None
            flamegraph.check_graph(case.run("flamegraph", ["comparison"], flamegraph.EXACT, {0}), [after, before], {})
