"""The picture itself, with no script."""
import random
from xml.etree import ElementTree

import pytest
from pictures import (HOSTILE_AS_TEXT, HOSTILE_NAMES, SVG, detailed_stacks, draw, folded_text, frames_of, parts_of,
                      texts_of)
from program import CORPORA, RELEASE, TINY_CHUNKS, run, sample, weights

FOLDED = "main;zip 50\nmain;add;leaf 20\nmain;add 10\nidle 20\n"


def test_frames_lie_on_their_callers_in_the_order_of_their_names():
    frames = draw(FOLDED, "--width=1020")
    assert {name: (frame.x - 10, frame.width + 0.5, frame.details) for name, frame in frames.items()} == {
        "all": (0, 1000, "100 samples, 100.00%"), "idle": (0, 200, "20 samples, 20.00%"),
        "main": (200, 800, "80 samples, 80.00%"), "add": (200, 300, "30 samples, 30.00%"),
        "leaf": (200, 200, "20 samples, 20.00%"), "zip": (500, 500, "50 samples, 50.00%")}
    assert [frames["all"].y - frames[name].y for name in ("main", "add", "leaf")] == [16, 32, 48]


@pytest.mark.parametrize("source", ["cxx-fp.txt", "node-jit.txt", "jstack-21.txt", "perf-data/plain.data"])
def test_every_frame_weighs_what_the_folded_stacks_do(source):
    want = {}
    for stack, weight in weights(run("--weight=samples", CORPORA / source).stdout).items():
        names = stack.split(";")
        for depth in range(len(names)):
            want[tuple(names[:depth + 1])] = want.get(tuple(names[:depth + 1]), 0) + weight
    svg = run("--format=svg", "--weight=samples", CORPORA / source).stdout
    root, *frames = frames_of(svg)
    got, path = {}, []
    for frame in frames:
        path[int((root.y - frame.y) / 16) - 1:] = [frame.name]
        got[tuple(path)] = got.get(tuple(path), 0) + int(frame.details.split()[0].replace(",", ""))
    assert got == want
    assert run("flamegraph", "--weight=samples", *TINY_CHUNKS, CORPORA / source).stdout == svg


@pytest.mark.parametrize("event, options, details", [
    ("cycles:u", [], "2,500,000 cycles"), ("cpu-clock", [], "2.50 ms"), ("cycles", ["--weight=samples"], "1 samples"),
    ("cpu-clock", ["--countname=ticks"], "2,500,000 ticks")])
def test_counts_carry_their_unit(event, options, details):
    assert draw(sample("f", event=event, period=2500000), *options)["f"].details == f"{details}, 100.00%"


def test_kinds_of_frames_have_their_colours_and_a_legend():
    text = sample("plain", "a->b (/tmp/perf-1.map)", "sys ([kernel.kallsyms])")
    frames = draw(text)
    assert len({frames[name].fill for name in ("plain", "a", "b", "sys")}) == 4
    assert draw("plain;a_[j];b_[i];sys_[k] 1\n")["sys"].fill == frames["sys"].fill
    assert draw("other;plain 7\nmore 3\n")["plain"].fill == frames["plain"].fill
    legend = ElementTree.fromstring(run("flamegraph", stdin=text).stdout).find(f".//{SVG}g[@class='legend']")
    assert set(legend.itertext()) == {"kernel", "JIT", "inlined", "other"}


def test_filters_do_not_see_what_only_colours_a_frame():
    assert "sys" not in draw(sample("f", "sys ([kernel.kallsyms])"), "--hide=^sys$")


def test_narrow_frames_are_left_out_but_count():
    for least in ("30", "2.5%"):
        frames = draw("main;wide 98\nmain;narrow 2\n", f"--minwidth={least}")
        assert "narrow" not in frames
        assert frames["main"].details == "100 samples, 100.00%"


def test_reverse_and_inverted():
    frames = draw("a;leaf 1\nb;leaf 3\n", "--reverse", "--inverted", "--height=20")
    assert frames["leaf"].details.startswith("4 ")
    assert [frames[name].y - frames["all"].y for name in ("leaf", "a", "b")] == [20, 40, 40]


@pytest.mark.parametrize("text", [
    "app;z 1\napp;z 1\napp;a 1\napp;z 1\n",
    sample("a", time=3) + sample("z", time=1) + sample("z", time=2) + sample("z", time=4)])
def test_a_flame_chart_merges_only_neighbours_in_time(text):
    frames = sorted(frames_of(run("flamegraph", "--flamechart", stdin=text).stdout), key=lambda f: (-f.y, f.x))
    assert [(frame.name, frame.details.split()[0]) for frame in frames] == [
        ("all", "4"), ("app", "4"), ("z", "2"), ("a", "1"), ("z", "1")]


def test_hostile_names_stay_text():
    svg = run("flamegraph", "--title=<b>&", "--subtitle=]]>", "--countname=</metadata>",
              stdin=b"".join(name + b" 1\n" for name in HOSTILE_NAMES)).stdout
    assert {frame.name for frame in frames_of(svg)} == {"all", *HOSTILE_AS_TEXT}
    picture = ElementTree.fromstring(svg)
    assert len(list(picture.iter(f"{SVG}script"))) == 1
    assert {"<b>&", "]]>", "</metadata>"} <= set(picture.itertext())


@pytest.mark.parametrize("text, reason", [("", "no stacks"), ("a;b 0\n", "weighs 0")])
def test_an_empty_profile_writes_no_picture(text, reason, tmp_path):
    (tmp_path / "out.svg").write_text("older")
    assert reason in run("-o", tmp_path / "out.svg", stdin=text, status=1).said
    assert (tmp_path / "out.svg").read_text() == "older"


def deep_stacks(count, depth, name="f{level}"):
    return folded_text(([f"s{stack}", *(name.format(stack=stack, level=level) for level in range(depth))], 1)
                       for stack in range(count))


def bushy_stacks(weights):
    chance = random.Random(1)
    return "".join(";".join(f"function_{name}" for name in chance.choices(range(9), k=40)) + f" {weights(chance)}\n"
                   for _ in range(11000))


@pytest.mark.full
@pytest.mark.parametrize("text, options", [
    pytest.param(lambda: bushy_stacks(lambda _: 1), [], id="bushy"),
    pytest.param(lambda: bushy_stacks(lambda chance: chance.getrandbits(48)), ["--flamechart"], id="heavy chart"),
    pytest.param(lambda: bushy_stacks(lambda chance: f"{chance.getrandbits(30)} 7"), ["--reverse"], id="comparison"),
    pytest.param(lambda: deep_stacks(200, 3000), [], id="deep"),
    pytest.param(lambda: deep_stacks(100, 1000, name="f{level}_{stack}"), ["--focus=^f500_", "--countname=" + "<" * 99],
                 id="focused"),
    pytest.param(lambda: deep_stacks(30, 2000, name="a::b<c<&d>>::f{stack}_{level}<e>"), ["--width=9999"], id="names"),
])
def test_the_size_of_a_picture_has_a_bound(text, options):
    svg = run("flamegraph", *options, stdin=text(), binary=RELEASE).stdout
    assert len(svg) < 7.5e6
    frames = frames_of(svg)
    assert len(frames) > 2000
    assert "not drawn" in texts_of(svg, "outlines")[0]


def test_a_few_long_names_are_drawn_whatever_they_cost():
    assert len(draw("".join(f"{letter * 10**6} 1\n" for letter in "abc"))) == 4


@pytest.mark.full
@pytest.mark.parametrize("options", [[], ["--reverse"], ["--flamechart"], ["--focus=^f1$"]])
def test_what_is_left_out_does_not_depend_on_the_threads(options):
    text = "".join(sample(*frames[:-1], frames[-1] + " ([kernel.kallsyms])" * (weight % 2), period=weight, time=index)
                   for index, (frames, weight) in enumerate(detailed_stacks(1) + detailed_stacks(2)))
    svg = run("flamegraph", "-j1", *options, stdin=text, binary=RELEASE).stdout
    assert texts_of(svg, "hidden")[0]
    assert run("flamegraph", "-j4", "--chunk-size=9999", *options, stdin=text, binary=RELEASE).stdout == svg


def test_a_callee_that_is_not_drawn_does_not_look_like_own_weight():
    text = "main 5000\n" + folded_text((["main", f"f{index}"], 1) for index in range(5000))
    svg = run("flamegraph", "--width=120", stdin=text).stdout
    main = frames_of(svg)[-1]
    assert main.name == "main"
    assert parts_of(svg, "fine")[0].get("d") == f"M10.0 {main.y - 16 + 7.5}h50.0"


def test_the_deepest_stack_is_cut_unless_every_frame_is_asked_for():
    text = "f;" * 65535 + "f 1\n"
    assert 5000 < len(frames_of(run("flamegraph", stdin=text).stdout)) < 20000
    assert len(frames_of(run("flamegraph", "--minwidth=0", stdin=text).stdout)) == 65537


def ticks_of(svg):
    return [(round(float(text.get("x"))) - 13, text.text) for text in parts_of(svg, "axis")[0].iter(f"{SVG}text")]


def test_a_charts_axis_tells_the_time_of_the_sample_at_each_tick():
    text = "".join(sample("f", "ab"[i % 2], time=5 + i / 100 + 60 * (i >= 50), period=7) for i in range(100))
    svg = run("flamegraph", "--flamechart", "--width=520", stdin=text).stdout
    assert ticks_of(svg) == [(0, "0.00 s"), (120, "0.24 s"), (240, "0.48 s"), (360, "60.72 s")]
    assert "".join(texts_of(svg, "subtitle")).endswith("Time counts from 5.000000.")
    assert not parts_of(run("flamegraph", stdin=text).stdout, "axis")


def test_a_chart_with_no_times_counts_weight():
    svg = run("flamegraph", "--flamechart", "--width=520", stdin="a 2000\nb 1000\na 2000\n").stdout
    assert ticks_of(svg) == [(0, "0 samples"), (200, "2,000 samples")]


def test_a_narrow_pictures_header_wraps():
    svg = run("flamegraph", "--width=390", stdin="main;f 150 40\nmain;g 50 50\n").stdout
    subtitle, legend, rises = (parts_of(svg, name)[0] for name in ("subtitle", "legend", "changes"))
    lines = [float(line.get("y")) for line in (*subtitle.iter(), legend.find(f"{SVG}text"), rises)]
    assert len(lines) == 4 and all(below - above >= 12 for above, below in zip(lines, lines[1:]))
    assert lines[-1] < min(frame.y for frame in frames_of(svg))
