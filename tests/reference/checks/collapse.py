"""Folded text, sorted or in time order."""
from .. import generate
from ..case import expect, lines_of
from ..folding import as_lines, fold, in_time_order, merge_neighbours, totals
from ..options import Drawer


def check(case):
    inputs = case.inputs([*generate.ALL, generate.perf, generate.fractions])
    options = Drawer(case, inputs).folding()
    folded = fold(inputs, options)
    output = case.output("collapse", inputs, options, folded.status)
    if output is not None:
        expect("the lines", lines_of(output), as_lines(sorted(totals(folded.counted).items())))


def check_time_order(case):
    """Mostly perf's text, which alone can be far out of order."""
    inputs = case.inputs([generate.perf] if case.chance(0.5) else [*generate.ALL, generate.fractions])
    options = {**Drawer(case, inputs).folding(), "--time-order": True}
    folded = fold(inputs, options)
    output = case.output("collapse", inputs, options, folded.status)
    if output is not None:
        expect("the lines", lines_of(output), as_lines(merge_neighbours(in_time_order(folded))))
