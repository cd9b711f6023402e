"""A function's callers, callees and lines, by docs/report.md."""
import json
import re
from collections import Counter, defaultdict

from pictures import frames_of

from .. import generate
from ..case import as_unicode, expect, expect_near
from ..folding import FILTERED_FIELDS, fold
from ..naming import FOR_REPORT, Named, matches, spellings, without_mark
from ..options import Drawer
from ..samples import INLINED, JAVA_FORMATS
from .flamegraph import EXACT, FRAME_GAP, FULL_WIDTH
from .report import UNKNOWN, frame_cells, read_csv, samples_of

REWRITING = ["--demangle", "--strip-ids", "--fold-recursion", "--rename", "--hide", "--include", "--exclude",
             "--skip-after"]


def plain_name(named):
    return without_mark(min(spellings(named), key=len))


def is_focused(named, patterns):
    return matches(patterns, named) or matches(patterns, Named(plain_name(named)))


def is_code(named, format):
    """Of frames that the input does not have, only the one that stands in for an empty stack is."""
    return named.frame or not named.is_root and (format not in JAVA_FORMATS or named.text == UNKNOWN)


def calls_of(item, options, known):
    """Each call as its function and its frame. The last part of a JIT's inline chain stands for the whole."""
    calls, format = [], item.source.format
    for named in filter(lambda named: is_code(named, format), item.stack):
        if (named, format) not in known:
            symbol = frame_cells(named, format, options)["symbol"]
            known[named, format] = plain_name(named) if symbol == UNKNOWN else symbol
        if named.place_in_chain and calls and calls[-1][0] == known[named, format]:
            calls.pop()
        calls.append((known[named, format], named))
    return calls


class Sums:
    def __init__(self, counted, patterns, options):
        known = {}
        stacks = [(item, calls_of(item, options, known)) for item in counted]
        matched = {function for function, named in {call for _, calls in stacks for call in calls}
                   if matches(patterns, Named(function)) or is_focused(named, patterns)}
        self.has_calls = any(len(calls) > 1 for _, calls in stacks)
        self.all, self.options = sum(item.weight for item in counted), options
        self.total, self.own, self.samples = Counter(), Counter(), Counter()
        self.callers, self.callees, self.lines, self.own_lines = (defaultdict(Counter) for _ in range(4))
        for item, calls in stacks:
            functions = [function for function, _ in calls]
            lines = [(function, named.frame and named.frame.line) for function, named in calls]
            for function in matched.intersection(functions):
                self.total[function] += item.weight
                self.samples[function] += samples_of(item)
            for caller, callee in set(zip(functions, functions[1:])):
                self.callers[callee][caller] += item.weight
                self.callees[caller][callee] += item.weight
            for function, line in set(lines):
                self.lines[function][line] += item.weight
            for function, line in lines[-1:]:
                self.own[function] += item.weight
                self.own_lines[function][line] += item.weight

    def ranked(self, weights):
        least = self.options.get("--percent-limit", 0) * (self.all or 1)
        rows = sorted(weights.items(), key=lambda row: (-row[1], row[0]))
        return [row for row in rows if 100 * row[1] >= least][:self.options.get("--limit")]


def draw(case, option, kinds):
    inputs = case.inputs(kinds)
    for sample in (sample for source in inputs for sample in source.samples):
        sample.frames = [frame for frame in sample.frames if frame.module != INLINED]
    drawer = Drawer(case, inputs)
    options = drawer.folding("--all-events")
    options[option] = drawer.several(drawer.pattern)()
    drawer.maybe(0.2, "--limit", drawer.one_of(1, 5, 40))
    drawer.maybe(0.2, "--percent-limit", drawer.one_of(0.25, 2, 12.5))
    folded = fold(inputs, {**options, FOR_REPORT: True})
    return inputs, options, folded.status, Sums(folded.counted, options[option], options)


def rows_in(output, format):
    """Each row's role, function and weight. A table has no weights, but their percentages."""
    if format == "csv":
        return [(row["role"], row["function"], int(row["weight"])) for row in read_csv(output)]
    if format == "table":
        rows = re.findall(r"(?m)^ *([\d.]+)% +[\d.]+% +\d+  (\w+) +(.*)$", output.decode(errors="replace"))
        return [(role, function, float(percent)) for percent, role, function in rows]
    return [row for entry in json.loads(output)["functions"] for row in [
        ("total", entry["function"], entry["weight"]), ("self", entry["function"], entry["self"]),
        *((role, other["function"], other["weight"]) for role in ("caller", "callee") for other in entry[role + "s"])]]


def check(case):
    inputs, options, status, sums = draw(case, "--focus", generate.ALL)
    format = options["--format"] = case.random.choice(["json", "json", "csv", "table"])
    want = [row for function, weight in sums.ranked(sums.total) for row in [
        ("total", function, weight), ("self", function, sums.own[function]),
        *(("caller", *row) for row in sums.ranked(sums.callers[function])),
        *(("callee", *row) for row in sums.ranked(sums.callees[function]))]]
    lacks_stacks = want and not sums.has_calls and not {*options} & {*REWRITING, *FILTERED_FIELDS}
    output = case.output("report", inputs, options, 1 if lacks_stacks else status)
    if output is None:
        return
    got = rows_in(output, format)
    if format != "table":
        return expect("the rows", got, [(role, as_unicode(function), weight) for role, function, weight in want])
    expect("the roles", [row[0] for row in got], [row[0] for row in want])
    for row, (role, function, weight) in zip(got, want):
        expect_near(f"the share of the {role} {function}", row[2], 100 * weight / (sums.all or 1), 0.00501)


def check_source(case):
    inputs, options, status, sums = draw(case, "--source", generate.ALL)
    text = [f"line {number}" for number in range(1, 15)]
    (case.folder / "sources").mkdir()
    for name in ("a.c", "App.java"):
        (case.folder / "sources" / name).write_text("\n".join(text))
    functions = sums.ranked(sums.total)
    lacks_lines = functions and not any(line for function, _ in functions for line in sums.lines[function])
    output = case.output("report", inputs, {**options, "--source-dir": "sources", "--format": "json"},
                         1 if lacks_lines else status)
    if output is None:
        return
    entries = json.loads(output)["functions"]
    expect("the functions", [(entry["function"], entry["weight"], entry["samples"]) for entry in entries],
           [(as_unicode(function), weight, sums.samples[function]) for function, weight in functions])
    for entry, (function, _) in zip(entries, functions):
        expect(f"the lines of {function}",
               {row["file"] and f"{row['file'].removeprefix('/src/')}:{row['line']}": (row["weight"], row["self"])
                for row in entry["lines"] if row["samples"]},
               {line: (weight, sums.own_lines[function][line]) for line, weight in sums.lines[function].items()})
        for row in entry["lines"]:
            expect("a line's text", row["text"], text[row["line"] - 1] if row["file"] in ("a.c", "App.java") else None)


def check_picture(case):
    """Each frame is known by its side and its way from the matching frame."""
    inputs = case.inputs(generate.ALL)
    drawer = Drawer(case, inputs)
    options = drawer.folding("--all-events")
    drawer.maybe(0.3, "--inverted")
    options.update({**EXACT, "--format": "svg", "--focus": drawer.several(drawer.pattern)()})
    folded, want, total = fold(inputs, options), Counter(), 0
    for item in folded.counted:
        names = [without_mark(as_unicode(named.text)) for named in item.stack]
        middle = next((index for index, named in enumerate(item.stack)
                       if is_code(named, item.source.format) and is_focused(named, options["--focus"])), None)
        if middle is not None:
            total += item.weight
            for end in range(len(names)):
                way = names[middle:end + 1] if end >= middle else names[end:middle + 1][::-1]
                want[end - middle, ";".join(way)] += item.weight
    svg = case.output(case.random.choice(["flamegraph", "collapse"]), inputs, options, folded.status if total else 1)
    if svg is None:
        return
    frames, got, way = frames_of(svg), Counter(), []
    for frame in frames:
        row = round((frames[0].y - frame.y) / 16) * (-1 if "--inverted" in options else 1)
        way[abs(row):] = [frame]
        weight = int(re.match(r"[\d,]+", frame.details)[0].replace(",", ""))
        got[row, ";".join(step.name for step in way)] += weight
        expect_near(f"the width of {frame.name}", frame.width, weight / total * FULL_WIDTH, FRAME_GAP + 0.02)
        inner = way[max(len(way) - 2, 0)]
        expect_near(f"the place of {frame.name}", frame.x + frame.width / 2, inner.x + inner.width / 2,
                    (inner.width - frame.width) / 2 + FRAME_GAP + 0.03)
    expect("the frames", dict(got), dict(+want))
