"""The explorer holds exactly the folded stacks, and each sample with its time, weight and thread."""
from explorer_files import Explorer

from .. import generate
from ..case import expect
from ..folding import fold, totals
from ..options import Drawer


def check_samples(explorer, folded):
    origin, tick = int(explorer.about["time"]["origin"]), explorer.about["time"]["tick"]
    tids = explorer.numbers("lane_tids")
    expect("a tick is at most a millisecond", tick <= 1_000_000, True)
    expect("the samples", sorted((row.tick, tids[row.lane] - 2, row.stack, row.weight) for row in explorer.rows()),
           sorted(((item.sample.time - origin) // tick, item.sample.tid, item.text, item.weight)
                  for item in folded.counted))


def check(case):
    is_timed = case.chance(0.5)
    inputs = case.inputs([generate.perf] if is_timed else [*generate.ALL, generate.fractions])
    options = {**Drawer(case, inputs).folding(), "--format": "html"}
    folded = fold(inputs, options)
    output = case.output("collapse", inputs, options, folded.status)
    if output is None:
        return
    explorer = Explorer(output)
    expect("the stacks", dict(explorer.weights()), dict(totals(folded.counted)))
    if is_timed and folded.counted and all(item.sample.time is not None for item in folded.counted):
        check_samples(explorer, folded)
