"""A report that is redrawn while its input arrives."""
import json
import signal

import pytest
from program import CORPORA, TINY_CHUNKS, run, sample
from terminal import Terminal

LONG_NAME = "a_namespace::with_a_rather_long_name::hot"


def second_of(name, second):
    return "".join(sample("main", name if step % 2 else f"f{step}", time=second + step / 100) for step in range(100))


def is_drawn(lines):
    return "quits" in lines[-1]


def test_a_window_holds_the_samples_up_to_the_newest():
    text = "".join(sample(name, time=time) for name, time in [("a", 5), ("b", 8), ("d", 10), ("c", 8.000001), ("e", 7)])
    report = json.loads(run("report", "--window=2", "--format=json", *TINY_CHUNKS, stdin=text).stdout)
    assert [row["symbol"] for row in report["rows"]] == ["c", "d"] and report["samples"] == 2


def test_a_window_needs_the_times_of_one_input():
    assert "--window needs timestamps" in run("report", "--window=1", stdin="a;b 1\n", status=1).said
    assert "only one" in run("report", "--window=1", CORPORA / "c-fp.txt", CORPORA / "c-fp.txt", status=2).said


@pytest.mark.full
def test_the_screen_follows_the_window_and_the_terminal_until_q():
    with Terminal("report", "--window=1s", lines=12) as terminal:
        terminal.feed(second_of("old", 1) + second_of("old", 2))
        terminal.wait_for(lambda lines: is_drawn(lines) and "old" in lines[3])
        terminal.feed(second_of(LONG_NAME, 3) + second_of(LONG_NAME, 4))
        lines = terminal.wait_for(lambda lines: is_drawn(lines) and LONG_NAME in lines[3] and "old" not in lines[4])
        assert len(lines) == 12 and lines[-1].startswith("q quits") and "more rows" in lines[-2]

        terminal.resize(8, 30)
        lines = terminal.wait_for(lambda lines: is_drawn(lines) and len(lines) == 8)
        assert max(map(len, lines)) <= 30 and lines[2].split() == ["Self", "Symbol"] and lines[3].endswith("::hot")
        terminal.press("q")
        assert len(terminal.finish()) > 50


@pytest.mark.full
def test_a_signal_gives_the_terminal_its_mode_back():
    with Terminal("report", "--live", "--focus=main") as terminal:
        terminal.feed(second_of("hot", 1))
        lines = terminal.wait_for(lambda lines: is_drawn(lines) and "callee  hot" in "".join(lines))
        assert len(lines) <= 24
        terminal.process.terminate()
        terminal.finish(-signal.SIGTERM)
