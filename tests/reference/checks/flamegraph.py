"""The frames of a flame graph, as far as a viewer with no script sees them."""
import re
from collections import Counter, defaultdict, deque
from itertools import groupby
from typing import NamedTuple

from pictures import frames_of

from .. import generate
from ..case import as_unicode, expect, expect_near
from ..folding import fold, in_time_order, merge_neighbours, totals
from ..naming import without_mark
from ..options import Drawer

# So that every frame is kept, and its weight is written in full.
EXACT = {"--minwidth": 0, "--countname": "units"}
MARGIN, FULL_WIDTH, FRAME_GAP = 10, 1180, 0.5


class Drawn(NamedTuple):
    path: str  # from `all` to the frame
    weights: tuple  # in a comparison, after and before
    x: float
    width: float


def read(svg):
    frames, path, drawn = frames_of(svg), [], []
    for frame in frames:
        path[round(abs(frame.y - frames[0].y) / 16):] = [frame.name]
        weights = tuple(int(number.replace(",", "")) for number in re.findall(r"([\d,]+) units", frame.details))
        drawn.append(Drawn(";".join(path), weights, frame.x, frame.width))
    return drawn


def frames_to_draw(stack, options):
    frames = [without_mark(frame) for frame in as_unicode(stack).split(";")]
    return ["all", *(reversed(frames) if "--reverse" in options else frames)]


def sums_by_path(stacks, options):
    sums = Counter()
    for stack, weight in stacks.items():
        path = ""
        for frame in frames_to_draw(stack, options):
            path += ";" + frame
            sums[path[1:]] += weight
    return sums


def draw_options(drawer):
    drawer.maybe(0.3, "--reverse")
    drawer.maybe(0.2, "--inverted")
    drawer.options.update(EXACT)


def check_widths(drawn, total):
    for frame in drawn:
        expect_near(f"the width of {frame.path}", frame.width, sum(frame.weights) / total * FULL_WIDTH,
                    FRAME_GAP + 0.02)


def check_graph(svg, sides, options):
    """`sides` are the stacks of one profile, or those after and before."""
    drawn = read(svg)
    for index, stacks in enumerate(sides):
        sums = Counter()  # code of the kernel, of a JIT and of neither is drawn apart, even under one name
        for frame in drawn:
            sums[frame.path] += frame.weights[index]
        expect("the frames", dict(+sums), dict(+sums_by_path(stacks, options)))
    check_widths(drawn, sum(drawn[0].weights))


def check_chart(svg, stacks, options):
    """On each row, a frame is a stretch of neighbours with the same callers, or the next part of one."""
    lines = [(frames_to_draw(stack, options), weight) for stack, weight in stacks if weight]
    total, drawn, rows = sum(weight for _, weight in lines), read(svg), defaultdict(deque)
    for frame in drawn:
        rows[frame.path.count(";")].append(frame)
    for depth in range(max(len(frames) for frames, _ in lines)):
        start = 0
        for path, same in groupby(lines, lambda line: line[0][:depth + 1]):
            end = start + sum(weight for _, weight in same)
            while len(path) > depth and start < end:
                frame = rows[depth].popleft() if rows[depth] else None
                expect(f"the frame at {start}", frame and frame.path, ";".join(path))
                expect_near(f"the place of {frame.path}", frame.x, MARGIN + start / total * FULL_WIDTH, 0.02)
                start += frame.weights[0]
            expect(f"the end of {';'.join(path)}", max(start, end), end)
            start = end
    expect("the frames that are left over", [frame for row in rows.values() for frame in row], [])
    check_widths(drawn, total)


def check(case):
    inputs = case.inputs([*generate.ALL, generate.fractions])
    drawer = Drawer(case, inputs)
    options, command = drawer.folding(), case.random.choice(["flamegraph", "flamegraph", "collapse"])
    draw_options(drawer)
    drawer.maybe(0.3, "--flamechart")
    folded = fold(inputs, options)
    stacks = merge_neighbours(in_time_order(folded)) if "--flamechart" in options else totals(folded.counted).items()
    svg = case.output(command, inputs, {**options, "--format": "svg"},
                      folded.status if any(weight for _, weight in stacks) else 1)
    if svg is not None and "--flamechart" in options:
        check_chart(svg, stacks, options)
    elif svg is not None:
        check_graph(svg, [dict(stacks)], options)
