"""A fleet whose files are copies of an old and a new profile, by docs/trend.md and docs/verdict.md. With no noise,
a change can only be where the new one takes over. How often a change is found is measured in bench/trend.py."""
import copy
import json
import re
from collections import Counter, defaultdict
from statistics import fmean

from .. import generate
from ..case import expect, expect_near
from ..folding import fold, totals
from ..options import Drawer
from .verdict import changes_of, check_change, sums_of

HOSTS = ["web2", "web10", "db 1", "=o'k\""]
IN_ORDER = sorted(HOSTS, key=lambda host: re.sub(r"\d+", lambda digits: digits[0].zfill(9), host))


class Fleet:
    def __init__(self, case):
        kind = case.random.choice([generate.folded, generate.perf, generate.jstack])
        old, new = case.generate([kind], 2)
        for source in (old, new):
            source.records = source.samples
            for sample in source.samples:
                sample.event = sample.event and "cycles"
        self.options = Drawer(case, [old, new]).folding("--all-events", "--off-cpu")
        for name in ("--event-filter", "--weight"):
            self.options.pop(name, None)
        self.days, self.since = case.random.choice([2, 7, 12]), case.random.choice([1, 3, 4])
        self.hosts = case.random.sample(HOSTS, case.random.randint(1, 4))
        self.changed = case.random.sample(self.hosts, case.random.randint(1, len(self.hosts)))
        self.files = []  # each with its day, its host and its sums

        folds = {id(source): fold([source], self.options) for source in (old, new)}
        sums = {key: sums_of(totals(folded.counted)) for key, folded in folds.items()}
        self.is_whole = all(not folded.status and sums[key]["all", ""] for key, folded in folds.items())
        for day in range(self.days):
            for host in self.hosts:
                source = new if day >= self.since and host in self.changed else old
                for index in range(case.random.choice([1, 1, 1, 2])):
                    case.store(copy.copy(source), f"archive/day{day}/{host}/{index}")
                    self.files.append((day, host, sums[id(source)]))
        case.run("batch", ["archive"], {**self.options, "--layout": "{day}/{host}/*", "--output": "out",
                                        "--memory-limit": case.random.choice([[], "64K", "4K"])}, {0, 3})

    def share(self, function, hosts, is_after):
        """The mean over the hosts."""
        sides = [sum((sums for day, own, sums in self.files if own == host and (day >= self.since) == is_after),
                     Counter()) for host in hosts]
        return fmean(100 * sums["self", function] / sums["all", ""] for sums in sides)


def check_series(fleet, trend, pattern):
    cells = defaultdict(Counter)
    for day, host, sums in fleet.files:
        cells[day, host].update(sums)
    focus = sorted({name for sums in cells.values() for kind, name in +sums
                    if kind == "self" and re.search(pattern, name)}, key=str.encode)
    expect("the functions in focus", set(trend["focus"]), set(focus))
    rows = [(day, host) for day in range(fleet.days) for host in IN_ORDER if host in fleet.hosts and focus]
    expect("the rows", [(row["over"], row["by"]) for row in trend["series"]],
           [(f"day{day}", host) for day, host in rows])
    for row, cell in zip(trend["series"], rows):
        weight = sum(cells[cell]["self", name] for name in focus)
        expect(f"the weight in {cell}", row["weight"], weight)
        expect_near(f"the share in {cell}", row["share"], 100 * weight / cells[cell]["all", ""], 1e-9)


def check_trend(case):
    fleet = Fleet(case)
    if not fleet.is_whole:
        return
    pattern = case.random.choice(["", "^f", "a"])
    query = {"--over": "day", "--by": "host", "--format": "json", "--focus": pattern}
    output = case.run("trend", ["out"], query, {0})
    expect("the result in turns", case.run("trend", ["out"], {**query, "--memory-limit": "1K"}, {0}), output)
    trend = json.loads(output)
    check_series(fleet, trend, pattern)
    for change in trend["changes"]:
        name = change["function"]
        expect(f"the course of {name}", (change["since"], change["shape"]), (f"day{fleet.since}", "step"))
        expect(f"the hosts of {name}", change["where"], [host for host in IN_ORDER if host in fleet.changed])
        for side in ("before", "after"):
            expect_near(f"{name} {side}", change[side], fleet.share(name, fleet.changed, side == "after"), 1e-9)


def check_verdict(case):
    fleet = Fleet(case)
    sides = [[sums for day, _, sums in fleet.files if (day >= fleet.since) == is_after] for is_after in (False, True)]
    if not fleet.is_whole or not sides[1]:
        return
    options = {"--before-where": f"day<day{fleet.since}", "--after-where": f"day>=day{fleet.since}", "--fail-above": 3}
    changes = changes_of(json.loads(case.run("diff", ["out"], {**options, "--format": "json"}, {0, 4})))
    for key in {*changes, *(key for sums in sides[0] + sides[1] for key in +sums)}:
        expect(f"whether {key} is listed", True, key in changes)
        check_change(key, changes[key], sides, {**options, "--normalize": True})
