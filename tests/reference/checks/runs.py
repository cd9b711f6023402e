"""The stretches in which one CPU is busy, by the six steps of docs/runs.md."""
import csv
import io
import json
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from .. import generate
from ..case import as_unicode, expect, lines_of
from ..folding import as_lines, fold, is_of_event, totals
from ..naming import java_thread_name, matches
from ..options import Drawer
from ..samples import SECOND
from ..writers import perf_record


class Timeline(NamedTuple):
    interval: int
    busy: list
    runs: list
    gaps: list


def nanoseconds(options, name):
    return int(options.get(name, "0us").removesuffix("us")) * 1000


def median_gap(samples):
    times = {}
    for sample in samples:
        times.setdefault(sample.tid if sample.cpu is None else sample.cpu, []).append(sample.time)
    gaps = [later - time for lane in times.values() for time, later in pairwise(sorted(lane))]
    return int(median(gaps)) if gaps else 0


def is_idle(item, options):
    return (item.sample.tid == 0 or item.sample.comm == "swapper"
            or "--idle" in options and any(matches(options["--idle"], named) for named in item.stack))


def tolerant_candidates(lanes, tolerance):
    """The start and end of each, among samples with no long gap."""
    start = 0
    while start < len(lanes):
        level, highest, end = 0, 0, start + 1
        for index in range(start, len(lanes)):
            level += tolerance - 100 * (lanes[index] != lanes[start])
            if level < 0:
                break
            if level >= highest:
                highest, end = level, index + 1
        yield start, end
        start = end


def find(source, folded, options):
    samples = [sample for sample in source.samples if is_of_event(sample, folded.event, options)]
    interval = nanoseconds(options, "--interval") or median_gap(samples)
    busy = sorted((item for item in folded.counted if item.source is source and not is_idle(item, options)),
                  key=lambda item: item.sample.time)
    times = [item.sample.time for item in busy]
    by_thread = options.get("--by") == "thread" or source.samples[0].cpu is None
    lanes = [item.sample.tid if by_thread else item.sample.cpu for item in busy]
    least_samples, least_duration = options.get("--min-samples", 4), nanoseconds(options, "--min-duration")

    def has_company(index):
        for step in (-1, 1):
            other = index + step
            while 0 <= other < len(busy) and 2 * abs(times[other] - times[index]) <= interval:
                if lanes[other] != lanes[index]:
                    return True
                other += step
        return False

    starts = [index for index in range(len(busy))
              if not index or lanes[index] != lanes[index - 1] or times[index] - times[index - 1] > 2.5 * interval]
    candidates = list(pairwise([*starts, len(busy)]))
    if "--tolerate" in options:
        gaps = [index for index in starts if not index or times[index] - times[index - 1] > 2.5 * interval]
        candidates = [(first + start, first + end) for first, last in pairwise([*gaps, len(busy)])
                      for start, end in tolerant_candidates(lanes[first:last], Fraction(options["--tolerate"]))]
    runs = [busy[start:end] if len(set(lanes[start:end])) > 1
            else busy[start + has_company(start):end - has_company(end - 1)] for start, end in candidates]
    runs = [run for run in runs if len(run) >= least_samples
            and run[-1].sample.time - run[0].sample.time + interval >= least_duration]
    ends = sorted(sample.time for sample in samples)
    gaps = [(time, later) for time, later in pairwise(ends[:1] + times + ends[-1:])
            if later - time >= max(least_samples * interval, least_duration)]
    return Timeline(interval, busy, runs, gaps) if interval else Timeline(0, busy, [], [])


def check_run(got, run, options):
    """Of values that are equally frequent, any will do."""
    for name, values in {"stack": [as_unicode(item.text) for item in run], "tid": [item.sample.tid for item in run],
                         "cpu": [item.sample.cpu for item in run]}.items():
        counts = Counter(values)
        expect(f"how often the {name} of {got} occurs", counts[got[name]], max(counts.values()))
    thread = next(item.sample for item in run if item.sample.tid == got["tid"])
    comm = java_thread_name(thread, options) if run[0].source.format == "jfr" else thread.comm
    expect(f"the thread of {got}", (got["pid"], got["comm"]), (thread.pid, comm))


def check_json(output, inputs, timelines, options):
    def times(part, *names):
        return tuple(round((part[name] or 0) * SECOND) for name in names)

    found = json.loads(output)["inputs"]
    expect("the inputs", [part["path"] for part in found], [source.path for source in inputs])
    for got, want in zip(found, timelines):
        if want.busy:
            expect("the interval", times(got, "interval"), (want.interval,))
        expect("the runs", [(*times(run, "start", "end", "duration"), run["samples"], run["threads"])
                            for run in got["runs"]],
               [(run[0].sample.time, run[-1].sample.time, run[-1].sample.time - run[0].sample.time + want.interval,
                 len(run), len({item.sample.tid for item in run})) for run in want.runs])
        for run, items in zip(got["runs"], want.runs):
            check_run(run, items, options)
        if "--gaps" in options:
            expect("the gaps", [times(gap, "start", "end") for gap in got["gaps"]], want.gaps)


def check_csv(output, inputs, timelines, options):
    want = []
    for source, timeline in zip(inputs, timelines):
        want += [("run", run[0].sample.time, run[-1].sample.time, len(run), source.path) for run in timeline.runs]
        want += [("gap", *gap, 0, source.path) for gap in timeline.gaps if "--gaps" in options]
    rows = csv.DictReader(io.StringIO(output.decode(errors="replace"), newline=""))
    expect("the rows", [(row["kind"], Fraction(row["start"]) * SECOND, Fraction(row["end"]) * SECOND,
                         int(row["samples"]), row["path"].removeprefix("'")) for row in rows],
           [(kind, start // 1000 * 1000, end // 1000 * 1000, *rest) for kind, start, end, *rest in want])


def check_output(output, format, inputs, timelines, options):
    in_runs = [item for timeline in timelines for run in timeline.runs for item in run]
    if format == "json":
        check_json(output, inputs, timelines, options)
    elif format == "csv":
        check_csv(output, inputs, timelines, options)
    elif format == "folded":
        expect("the lines", lines_of(output), as_lines(sorted(totals(in_runs).items())))
    elif format == "perf":
        text = "".join(perf_record(item.sample, item.source.style) for item in in_runs)
        expect("the samples", lines_of(output), text.split("\n")[:-1])
    else:
        expect("the times", [Fraction(line.replace(" ", ".")) * SECOND for line in lines_of(output)],
               [item.sample.time for timeline in timelines for item in timeline.busy])


def check(case):
    format = case.random.choice(["json", "json", "csv", "folded", "perf", "timestamps"])
    inputs = case.inputs([generate.perf] if format == "perf" else generate.TIMED, keeps_text=format == "perf")
    drawer = Drawer(case, inputs)
    drawer.eagerness /= 2
    options = drawer.folding("--all-events", "--off-cpu")
    drawer.eagerness = 1
    drawer.maybe(0.3, "--by", drawer.one_of("thread", "thread", "cpu"))
    drawer.maybe(0.2, "--interval", drawer.one_of("400us", "1000us", "3000us"))
    drawer.maybe(0.5, "--min-samples", drawer.one_of(1, 2, 3, 6))
    drawer.maybe(0.3, "--min-duration", drawer.one_of("3000us", "5000us", "12000us"))
    drawer.maybe(0.4, "--tolerate", drawer.one_of("0", "10", "12.5", "25", "49.9"))
    drawer.maybe(0.25, "--idle", drawer.several(drawer.pattern))
    if format in ("json", "csv"):
        drawer.maybe(0.5, "--gaps")
    if format == "perf":
        options.pop("--no-comm", None)
    folded = fold(inputs, options)
    timelines = [find(source, folded, options) for source in folded.inputs]

    if format != "timestamps" and case.chance(0.25):
        stacks = case.output("collapse", inputs, {**options, "--runs": f"runs.{format}"}, folded.status)
        if stacks is None:
            return
        expect("the lines beside the runs", lines_of(stacks), as_lines(sorted(totals(folded.counted).items())))
        output = (case.folder / f"runs.{format}").read_bytes()
    else:
        output = case.output("runs", inputs, {**options, "--format": format}, folded.status)
    if output is not None:
        check_output(output, format, folded.inputs, timelines, options)
