"""A batch's folder as an input, after files have left its archive, by docs/batch.md."""
import json
import operator
import re
from collections import Counter

from .. import generate
from ..case import as_unicode, expect, lines_of
from ..folding import as_lines, fold, totals
from ..naming import FOR_REPORT
from ..options import Drawer
from ..samples import INLINED
from .batch import LAYOUT, result_of
from .report import rank, samples_of

VALUES = {"date": ["2026-12-9", "2026-12-10", "2026-12-010", "2027-1-2"], "host": ["web2", "web10", "db 1", "=o'k\""]}
SIGNS = {"=": operator.eq, "!=": operator.ne, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
# These give the same in a query as in the batch.
LATE_OPTIONS = ["--demangle", "--strip-ids", "--fold-recursion", "--rename", "--skip-after", "--hide", "--include",
                "--exclude"]


def keys_of(source):
    return dict(zip(VALUES, source.path.split("/")[1:]))


def in_order(value):
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), value)


def draw_conditions(case, count):
    """Returns their texts, and a function that tells whether a file meets all."""
    drawn = [(key, case.random.choice([*SIGNS, "~"]), case.random.choice(VALUES[key]))
             for key in case.random.choices([*VALUES], k=count)]
    drawn = [(key, sign, f"^{value[:3]}" if sign == "~" else value) for key, sign, value in drawn if value[0] != "="]

    def holds(source):
        own = keys_of(source)
        return all(re.search(value, own[key]) if sign == "~" else SIGNS[sign](in_order(own[key]), in_order(value))
                   for key, sign, value in drawn)

    return ["".join(condition) for condition in drawn], holds


def make_folder(case, inputs, options):
    """Returns the files that count in the end."""
    def job(more):
        shared = {**options, "--layout": LAYOUT, **more, "--memory-limit": case.random.choice([[], "64K", "4K"])}
        if not shard_count:
            return case.run("batch", ["archive"], {**shared, "--output": "out"}, {0, 3})
        for index in range(shard_count):
            case.run("batch", ["archive"], {**shared, "--shard": f"{index}/{shard_count}", "--output": f"shard{index}",
                                            "--known": ["out"] * case.chance(0.5)}, {0, 3})
        case.run("batch", [f"shard{index}" for index in range(shard_count)],
                 {"--merge": True, **more, "--output": "out"}, {0, 3})

    shard_count = case.random.choice([0, 0, 2])
    job({"--keep": True})
    gone = case.random.sample(inputs, case.random.randint(0, len(inputs)))
    for source in gone:
        (case.folder / source.path).unlink()
    conditions, holds = draw_conditions(case, case.random.choice([0, 1, 2]))
    job({"--keep": True, "--forget": conditions})
    return [source for source in inputs if not (conditions and any(source is one for one in gone) and holds(source))]


def counted_by_event(inputs, options):
    events = {}
    for source in inputs:
        for item in fold([source], options, keeps_events_apart=True).counted:
            events.setdefault(result_of(item), []).append(item)
    return events


def check_report(case, counted, options, query):
    keys = case.random.sample(["comm", "dso", "symbol", *VALUES], case.random.randint(1, 4))
    own_keys = [key for key in keys if key not in VALUES]
    samples, weights = Counter(), Counter()
    sources = {item.source.path: item.source for item in counted}
    for cells, count, weight, _ in rank(counted, ["input", *own_keys], options):
        row = {**keys_of(sources[cells[0]]), **dict(zip(own_keys, map(as_unicode, cells[1:])))}
        samples[tuple(row[key] for key in keys)] += count
        weights[tuple(row[key] for key in keys)] += weight
    report = json.loads(case.run("report", ["out"], {**query, "--sort": ",".join(keys), "--format": "json"}, {0}))
    expect("the rows", {tuple(row[key] for key in keys): (row["samples"], row["weight"]) for row in report["rows"]},
           {row: (samples[row], weights[row]) for row in samples})


def check(case):
    inputs, is_report = case.generate(generate.ALL, case.random.choice([1, 3, 8])), case.chance(0.5)
    for index, source in enumerate(inputs):
        for sample in source.samples if is_report else []:
            sample.frames = [frame for frame in sample.frames if frame.module != INLINED]
        case.store(source, f"archive/{case.random.choice(VALUES['date'])}/{case.random.choice(VALUES['host'])}/{index}")
    options = Drawer(case, inputs).folding("--all-events", "--off-cpu")
    for name in ("--event-filter", "--weight", *["--addrs", "--raw-names"] * is_report):
        options.pop(name, None)
    late = {name: options[name] for name in LATE_OPTIONS if name in options} if is_report or case.chance(0.5) else {}
    early = {name: value for name, value in options.items() if name not in late}
    inputs = make_folder(case, inputs, early)

    conditions, holds = draw_conditions(case, case.random.choice([0, 1, 1, 2]))
    selected = [source for source in inputs if holds(source)]
    stored = counted_by_event(selected, early)
    query = {**late, "--where": conditions}
    if not stored:
        expect("the result", case.run("collapse", ["out"], query, {1 if conditions else 0}), b"")
        return
    counts = {event: sum(map(samples_of, items)) for event, items in stored.items()}
    event = min(counts, key=lambda name: (-counts[name], name))
    if case.chance(0.5) or any(source.format == "jfr" for source in selected):
        event = case.random.choice([name for name in sorted(counts)])
        query["--event-filter"] = event
    events = [name for name in counts if name == event or "--event-filter" in query and re.fullmatch(
        re.escape(event) + ":[a-zA-Z]{1,3}", name)]
    by_event = counted_by_event(selected, {**options, **({FOR_REPORT: True} if is_report else {})})
    counted = [item for name in events for item in by_event.get(name, [])]
    if is_report:
        return check_report(case, counted, options, query)
    expect("the lines", lines_of(case.run("collapse", ["out"], query, {0})), as_lines(sorted(totals(counted).items())))
