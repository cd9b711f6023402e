"""Repetitions on two sides: each function's means, and that the verdict follows from the intervals. The intervals
themselves are held to SciPy in test_verdict_numbers.py."""
import csv
import io
import json
from collections import Counter
from statistics import fmean

from .. import generate
from ..case import as_unicode, expect, expect_near
from ..folding import fold, totals
from ..options import Drawer
from .diff import events_of


def sums_of(stacks):
    """By (weight, function)."""
    sums = Counter({("all", ""): sum(stacks.values())})
    for stack, weight in stacks.items():
        frames = as_unicode(stack).split(";")
        sums["self", frames[-1]] += weight
        for frame in set(frames):
            sums["total", frame] += weight
    return sums


def changes_of(verdict):
    return {("all", ""): verdict["total"], **{(weight, function["function"]): function[weight]
                                              for function in verdict["functions"] for weight in ("self", "total")}}


def check_change(key, change, sides, options):
    for side, repetitions in zip(("before", "after"), sides):
        weight = fmean(sums[key] for sums in repetitions)
        share = fmean(100 * sums[key] / (sums["all", ""] or 1) for sums in repetitions)
        for field, want in ((f"weight_{side}", weight), (f"share_{side}", share),
                            (side, share if "--normalize" in options else weight)):
            expect_near(f"{field} of {key}", change[field], want, want * 1e-9)
    if change["low"] is not None:
        expect(f"the order in the interval of {key}", True, change["low"] <= change["change"] <= change["high"])
        expect(f"whether {key} is found", change["found"], change["low"] > 0 or change["high"] < 0)
    if change["fails"]:
        share = max(change["share_before"], change["share_after"])
        expect(f"whether {key} may fail", True, change["found"] and not change["moved"]
               and change["after"] > change["before"] * (1 + options["--fail-above"] / 100)
               and share >= options.get("--percent-limit", 1))


def check(case):
    inputs = case.inputs([case.random.choice(generate.ALL)], case.random.choice([2, 4, 6]))
    drawer = Drawer(case, inputs)
    options = drawer.folding()
    options.pop("--all-events", None)
    drawer.maybe(0.3, "--normalize")
    drawer.maybe(0.3, "--confidence", drawer.one_of(50, 99.9))
    drawer.maybe(0.3, "--percent-limit", drawer.one_of(0, 20))
    options["--fail-above"] = case.random.choice([0, 3, 200])
    cut = case.random.randrange(1, len(inputs))
    paths = [source.path for source in inputs]
    operands = ["--before", *paths[:cut], "--after", *paths[cut:]]
    folds = [fold([source], options) for source in inputs]
    events = {frozenset(events_of(source, options)) for source in inputs}
    is_alike = len(events) == 1 and not any(folded.status for folded in folds)

    # Inputs of one kind can still differ in their unit, or lack the event that is asked for.
    output = case.run("diff", operands, {**options, "--format": "json"}, {0, 1, 3, 4})
    if not output or not is_alike or json.loads(output)["left_out"]:
        return
    verdict = json.loads(output)
    changes = changes_of(verdict)
    repetitions = [sums_of(totals(folded.counted)) for folded in folds]
    for key in {*changes, *(key for sums in repetitions for key in +sums)}:
        expect(f"whether {key} is listed", True, key in changes)
        check_change(key, changes[key], (repetitions[:cut], repetitions[cut:]), options)

    format = case.random.choice(["table", "markdown", "csv"])
    status = 4 * any(change["fails"] for change in changes.values())
    text = case.run("diff", operands, {**options, "--format": format}, {status}).decode()
    if format == "csv":
        expect("the found column", [row["found"] == "true" for row in csv.DictReader(io.StringIO(text, newline=""))],
               [change["found"] for change in changes.values()])
    else:
        expect("the first word", text.lstrip("# ").partition(":")[0].lower(), verdict["verdict"])
