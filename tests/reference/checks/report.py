"""Rows summed by keys, by docs/report.md."""
import csv
import io
import json
import re
from collections import Counter
from decimal import Decimal

from .. import generate
from ..case import as_shown, as_unicode, expect, expect_near
from ..folding import FILTERED_FIELDS, fold, is_of_event, rounded
from ..naming import FOR_REPORT, Named, base_name, java_thread_name, matches, renamed, renamed_symbol
from ..options import Drawer
from ..samples import INLINED, JAVA_FORMATS, PERF_FORMATS

KEYS = ["comm", "pid", "tid", "cpu", "input", "dso", "symbol", "srcline", "srcfile", "time"]
NUMBER_KEYS = ("pid", "tid", "cpu", "time")
BUCKETS = {"100ms": 10**8, "2": 2 * 10**9, "250us": 250_000, "0.003s": 3 * 10**6, "7ns": 7}
UNKNOWN = "[unknown]"


def frame_cells(named, format, options):
    frame = named.frame
    if not frame:
        return dict.fromkeys(["dso", "symbol", "srcline", "srcfile"], UNKNOWN)
    dso = base_name(frame.module) if frame.module else UNKNOWN
    rename = renamed if format in ("folded", "lockstat") else renamed_symbol
    symbol = rename(frame.symbol, named.is_root, options) or UNKNOWN
    has_place = frame.offset is not None or frame.symbol == UNKNOWN
    if frame.line or format not in PERF_FORMATS or not frame.module or not has_place:
        line = frame.line or symbol
    else:
        line = f"{dso}[{frame.address:x}]" if frame.symbol == UNKNOWN else f"{frame.symbol}+{frame.offset}"
    return {"dso": dso, "symbol": symbol, "srcline": line,
            "srcfile": frame.line.partition(":")[0] if frame.line else UNKNOWN}


def symbols_of(stack):
    """Filters see the parts of a JIT's inline chain, but the last that is left stands for the whole symbol."""
    for named, callee in zip(stack, [*stack[1:], Named("")]):
        if named.frame and not (callee.place_in_chain and callee.frame.symbol == named.frame.symbol):
            yield named


def slice_of(sample, options):
    """Where it starts, in seconds, with the decimals of its length."""
    length = BUCKETS[options.get("--bucket", "100ms")]
    decimals = max(-Decimal(length).scaleb(-9).normalize().as_tuple().exponent, 0)
    return f"{Decimal(sample.time - sample.time % length).scaleb(-9):.{decimals}f}"


def rows_of(item, keys, cells_by_frame, options):
    """The row of each of the sample's frames, from the root."""
    sample, parent = item.sample, "[other]"
    comm = java_thread_name(sample, options) if item.source.format in JAVA_FORMATS else sample.comm
    own = {"comm": comm or UNKNOWN, "pid": sample.pid, "tid": sample.tid, "cpu": sample.cpu,
           "input": item.source.path, "time": "time" in keys and slice_of(sample, options)}
    frames = list(symbols_of(item.stack)) or [Named("")]
    for index, frame in enumerate(frames, 1):
        cells = cells_by_frame[frame, item.source.format]
        if "--children" in options or index == len(frames):
            row = {**own, **cells, "parent": parent}
            yield tuple([str(row[key]) for key in keys])
        if "--parent" in options and matches(options["--parent"], Named(cells["symbol"])):
            parent = cells["symbol"]


def samples_of(item):
    is_summed = item.source.format in ("folded", "lockstat", "stacks", "goroutines")
    return max(rounded(item.sample.period), 1) if is_summed else 1


def rank(counted, keys, options):
    """Each row's keys, samples, weight, and weight with callees."""
    samples, own, with_callees = Counter(), Counter(), Counter()
    frames = {(named, item.source.format) for item in counted for named in [*item.stack, Named("")]}
    cells_by_frame = {(frame, format): frame_cells(frame, format, options) for frame, format in frames}
    for item in counted:
        rows = list(rows_of(item, keys, cells_by_frame, options))
        samples[rows[-1]] += samples_of(item)
        own[rows[-1]] += item.weight
        for row in set(rows):
            with_callees[row] += item.weight
    total, least = sum(own.values()), options.get("--percent-limit", 0)
    times = {row: Decimal(row[keys.index("time")]) if "time" in keys else 0 for row in with_callees}
    rows = sorted(with_callees, key=lambda row: (-with_callees[row], times[row], row))
    rows = [row for row in rows if 100 * with_callees[row] >= least * (total or 1)][:options.get("--limit")]
    return [(row, samples[row], own[row], with_callees[row]) for row in sorted(rows, key=times.get)]


def within_window(folded, options):
    """The newest sample is of any event, unless one is named, and need not pass the filters."""
    times = [sample.time for source in folded.inputs for sample in source.samples if is_of_event(sample, None, options)]
    start = max(times, default=0) - BUCKETS[options["--window"]]
    return [item for item in folded.counted if item.sample.time > start]


def read_csv(output):
    rows = csv.DictReader(io.StringIO(output.decode(errors="replace")))
    return [{key: cell[1:] if cell[:2] in ("'=", "'+", "'-", "'@") else cell for key, cell in row.items()}
            for row in rows]


def check_table(output, want, total, options):
    """Cells are parted by two spaces or more."""
    rows = [re.split("  +", line.strip()) for line in output.decode(errors="replace").split("\n")[3:-1]]
    shares = 2 if "--children" in options else 1
    expect("the rows", [(tuple(row[shares + 1:]), int(row[shares])) for row in rows],
           [(tuple(as_shown(cell).strip() for cell in cells), samples) for cells, samples, _, _ in want])
    for row, (cells, _, own, with_callees) in zip(rows, want):
        for cell, weight in zip(row, [with_callees, own][-shares:]):
            expect_near(f"a percentage of {cells}", float(cell.rstrip("%")), 100 * weight / (total or 1), 0.00501)


def check(case):
    inputs = case.inputs(generate.ALL)
    for sample in (sample for source in inputs for sample in source.samples):
        # Inlined code belongs to the function that holds it.
        sample.frames = [frame for frame in sample.frames if frame.module != INLINED]
    drawer = Drawer(case, inputs)
    options = drawer.folding("--all-events")
    # A missing number is noticed only in a sample that passes the filters.
    may_refuse = not {*options} & {*FILTERED_FIELDS, "--event-filter", "--off-cpu"} and len(inputs) == 1
    answered = [key for key in KEYS if key not in NUMBER_KEYS or may_refuse and case.chance(0.1)
                or all(getattr(source.samples[0], key) is not None for source in inputs)]
    keys = ["comm", "dso", "symbol"]
    if case.chance(0.8):
        keys = case.random.sample(answered, case.random.randint(1, 4))
        options["--sort"] = ",".join(keys)
    if "time" in keys:
        drawer.maybe(0.8, "--bucket", drawer.one_of(*BUCKETS))
    drawer.maybe(0.25, "--parent", drawer.several(drawer.pattern))
    drawer.maybe(0.35, "--children")
    drawer.maybe(0.2, "--limit", drawer.one_of(1, 5, 40))
    drawer.maybe(0.2, "--percent-limit", drawer.one_of(0.25, 2, 12.5))
    options["--format"] = case.random.choice(["json", "json", "csv", "table"])
    keys += ["parent"] * ("--parent" in options)
    # A live table is also drawn before the end, on a slow machine.
    if options["--format"] != "table" and "--off-cpu" not in options and len(inputs) == 1:
        if inputs[0].samples[0].time is not None:
            drawer.maybe(0.4, "--window", drawer.one_of(*BUCKETS))
            drawer.maybe(0.1, "--live")

    folded = fold(inputs, {**options, FOR_REPORT: True}, [key for key in keys if key in NUMBER_KEYS])
    if "--window" in options:
        folded.counted = within_window(folded, options)
    output = case.output("report", inputs, options, folded.status)
    if output is None:
        return
    want, total = rank(folded.counted, keys, options), sum(item.weight for item in folded.counted)
    if options["--format"] == "table":
        return check_table(output, want, total, options)
    if options["--format"] == "json":
        report = json.loads(output)
        if folded.counted and "--event-filter" not in options:
            expect("the event", report["event"], folded.event)
        expect("the total weight", report["weight"], total)
        expect("the total of samples", report["samples"], sum(map(samples_of, folded.counted)))
    rows = report["rows"] if options["--format"] == "json" else read_csv(output)
    if "time" in keys and options["--format"] == "json":
        for row, (cells, *_) in zip(rows, want):
            expect_near("a row's time", row["time"], float(cells[keys.index("time")]), row["time"] * 1e-14)
            row["time"] = cells[keys.index("time")]
    got = [(tuple(str(row[key]) for key in keys), int(row["samples"]), int(row["weight"])) for row in rows]
    expect("the rows", got, [(tuple(map(as_unicode, row[0])), *row[1:3]) for row in want])
    for row, (cells, _, own, with_callees) in zip(rows, want):
        expect_near(f"the percentage of {cells}", float(row["percent"]), 100 * own / (total or 1), 1e-4)
        if "--children" in options:
            expect_near(f"the children of {cells}", float(row["children"]), 100 * with_callees / (total or 1), 1e-4)
