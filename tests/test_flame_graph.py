"""The picture itself, with no script."""
import random
from xml.etree import ElementTree

import pytest
from pictures import HOSTILE_AS_TEXT, HOSTILE_NAMES, SVG, draw, frames_of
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


@pytest.mark.full
def test_the_size_of_a_picture_has_a_bound():
    chance = random.Random(1)
    text = "".join(";".join(f"function_{chance.randrange(9)}" for _ in range(40)) + " 1\n" for _ in range(11000))
    svg = run("flamegraph", stdin=text, binary=RELEASE).stdout
    assert len(svg) < 10**7
    assert frames_of(svg)[0].details == "11,000 samples, 100.00%"


def test_the_deepest_stack_is_drawn():
    assert len(frames_of(run("flamegraph", stdin="f;" * 65535 + "f 1\n").stdout)) == 65537
