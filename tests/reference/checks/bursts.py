"""Whether a stretch is beyond chance is for bench/bursts.py. Here, a plain burst is planted in a random profile. It
must be found if the options leave it, and whatever is reported must be true of the samples."""
import csv
import io
import json
from collections import Counter
from dataclasses import replace

from .. import generate
from ..case import as_unicode, expect
from ..folding import fold, is_of_event
from ..options import Drawer
from ..samples import SECOND, Frame
from .runs import is_idle, median_gap

PLANTED_TID, PLANTED_LEN = 77, 70
USUAL, PLANTED = Frame("f0", "/no/such/app", 0x70, 1), Frame("planted", "/no/such/app", 0x80, 1)


def with_burst(random, size):
    """Another thread, with a sample each millisecond."""
    source = generate.perf(random, size)
    model, start = source.samples[0], min(sample.time for sample in source.samples)
    first = random.randint(80, 150)
    source.records += [
        replace(model, frames=[PLANTED if first <= tick < first + PLANTED_LEN else USUAL], comm="planter",
                tid=PLANTED_TID, cpu=None if model.cpu is None else 9, period=model.period and 5,
                time=start + tick * 1000000) for tick in range(300)]
    return source


def parse(output, format):
    if format == "json":
        return [{**burst, "path": part["path"]} for part in json.loads(output)["inputs"] for burst in part["bursts"]]
    numbers = ("start", "end", "duration", "samples", "share", "usual_share", "threads", "tid")
    return [{name: float(cell) if name in numbers else cell.removeprefix("'") for name, cell in row.items()}
            for row in csv.DictReader(io.StringIO(output.decode(), newline=""))]


def check_burst(burst, busy):
    start, end = round(burst["start"] * SECOND, -3), round(burst["end"] * SECOND, -3)
    inside = [item for item in busy if start <= item.sample.time < end]
    hits = [item for item in inside if burst["function"] in as_unicode(item.text).split(";")]
    expect(f"the duration of {burst}", round(burst["duration"] * SECOND, -3), end - start)
    expect(f"whether {len(hits)} samples bear out {burst}", 4 <= burst["samples"] <= len(hits), True)
    expect(f"whether {burst} has its stack", burst["stack"] in {as_unicode(item.text) for item in hits}, True)
    expect(f"whether {burst} has its thread", Counter(item.sample.tid for item in hits)[burst["tid"]] > 0, True)
    least_rise = 25 if burst["scope"] == "thread" else 0
    expect(f"whether {burst} rises", burst["share"] + 0.03 >= max(3 * burst["usual_share"],
                                                                  burst["usual_share"] + least_rise), True)


def check_planted(bursts, busy, interval):
    own = [item for item in busy if item.sample.tid == PLANTED_TID]
    hits = [item for item in own if item.sample.frames == [PLANTED]]
    if len(own) < 300 or not 900000 <= interval <= 2100000 or hits[0].sample.period == 0:
        return
    name = as_unicode(hits[0].text).split(";")[-1]
    if "planted" in name:
        expect("the planted burst",
               [(round(burst["start"] * 10**6), round(burst["end"] * 10**6), burst["samples"], burst["share"],
                 burst["usual_share"], burst["tid"]) for burst in bursts if burst["function"] == name],
               [((hits[0].sample.time - interval // 2) // 1000, (hits[-1].sample.time + interval // 2) // 1000 + 1,
                 PLANTED_LEN, 100, 0, PLANTED_TID)])


def check(case):
    format = case.random.choice(["json", "json", "csv"])
    inputs = case.inputs([with_burst, with_burst, *generate.TIMED])
    drawer = Drawer(case, inputs)
    drawer.eagerness /= 2
    options = drawer.folding("--all-events", "--off-cpu")
    drawer.eagerness = 1
    drawer.maybe(0.6, "--min-duration", drawer.one_of("3000us", "12000us"))
    drawer.maybe(0.5, "--edges")
    drawer.maybe(0.2, "--idle", drawer.several(drawer.pattern))
    folded = fold(inputs, options)
    output = case.output("bursts", inputs, {**options, "--format": format}, folded.status)
    if output is None:
        return
    found = parse(output, format)
    for source in folded.inputs:
        busy = sorted((item for item in folded.counted if item.source is source and not is_idle(item, options)),
                      key=lambda item: item.sample.time)
        bursts = [burst for burst in found if burst["path"] == source.path]
        expect("the order", [burst["start"] for burst in bursts], sorted(burst["start"] for burst in bursts))
        for burst in bursts:
            check_burst(burst, busy)
        check_planted(bursts, busy, median_gap([sample for sample in source.samples
                                                if is_of_event(sample, folded.event, options)]))
