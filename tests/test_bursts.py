"""Bursts in small captures whose answer is plain. bench/bursts.py measures the rates."""
import csv
import importlib
import io
import json
import random

import pytest
from program import CORPORA, ROOT, TINY_CHUNKS, run, sample
from terminal import shown

USUAL = [("main", "serve", name) for name in ("parse", "query", "render", "reply")]


def thread(tid, during=None, start=0, end=2000, comm="app", usual=USUAL, period=lambda stack: 1):
    """A sample each millisecond. `during` has a stack, or None for sleep, for ranges of milliseconds."""
    chance, samples = random.Random(tid), []
    for tick in range(start, end):
        stack = next((stack for (first, last), stack in (during or {}).items() if first <= tick < last),
                     usual and chance.choice(usual))
        if stack:
            samples.append(sample(*stack, comm=comm, ids=f"{tid:5}", cpu=tid, time=100 + tick / 1000,
                                  period=period(stack)))
    return "".join(samples)


def bursts(text, *options):
    return json.loads(run("bursts", "--format=json", *options, stdin=text).stdout)["inputs"][0]["bursts"]


def found(text, *options):
    """Each burst's function, first millisecond and the one after its last."""
    return [(burst["function"], round((burst["start"] - 100) * 1000 + 0.5), round((burst["end"] - 100) * 1000 + 0.5))
            for burst in bursts(text, *options)]


SLOW = ("main", "serve", "maintain", "compact")
PERIODIC = thread(1, {(start, start + 100): SLOW for start in (300, 800, 1300)}) + thread(2)


def test_all_functions_share_one_screenful():
    text = PERIODIC + thread(3, {(1000, 1060): ("main", "serve", "collect")})
    lines = shown("bursts", stdin=text, lines=10)
    assert len(lines) <= 9 and lines[-2] == "... and 1 more row; pipe into less to see them"


def test_the_table_groups_by_function_and_tells_the_period():
    text = PERIODIC + thread(3, {(1000, 1060): ("main", "serve", "collect")})
    assert run("bursts", stdin=text).stdout.decode() == """\
compact: 3 bursts, 300.0 ms in all, one every 500.0 ms
               --time   After  Duration  Samples   Share  Usual  Of      Thread
100.299500,100.399501  +0.299  100.0 ms      100  100.0%   0.0%  thread  app (1)
100.799500,100.899501  +0.799  100.0 ms      100  100.0%   0.0%  thread  app (1)
101.299500,101.399501  +1.299  100.0 ms      100  100.0%   0.0%  thread  app (1)

collect: 1 burst
               --time   After  Duration  Samples   Share  Usual  Of      Thread
100.999500,101.059501  +0.999   60.0 ms       60  100.0%   0.0%  thread  app (3)

4 bursts of 2 functions in 2.00 s
"""


def test_the_time_of_a_burst_selects_it():
    first = bursts(PERIODIC, *TINY_CHUNKS)[0]
    assert first["stack"] == "app;main;serve;maintain;compact"
    assert run("--time", f"{first['start']},{first['end']}", "--only-tid=1", stdin=PERIODIC).stdout == (
        b"app;main;serve;maintain;compact 100\n")


def test_names_stay_text():
    text = thread(1, {(500, 600): ("main", '=a,"b"\x1b[2J')})
    row, = csv.DictReader(io.StringIO(run("bursts", "--format=csv", "--raw-names", stdin=text).stdout.decode()))
    assert (row["function"], row["start"], row["share"]) == ("'=a,\"b\"\x1b[2J", "100.499500", "100.00")
    assert b"\x1b" not in run("bursts", stdin=text).stdout


def test_a_function_is_named_for_callees_that_share_its_burst():
    during = {(500, 570): (*SLOW, "read"), (570, 640): (*SLOW, "sort"), (640, 700): (*SLOW, "compact", "[unknown]")}
    assert found(thread(1, during)) == [("compact", 500, 700)]


def test_bursts_that_are_near_stay_apart():
    assert found(thread(1, {(500, 700): SLOW, (780, 900): SLOW})) == [("compact", 500, 700), ("compact", 780, 900)]


def test_a_burst_inside_a_long_one_is_listed():
    phase = ("main", "serve", "import")
    assert found(thread(1, {(2400, 2500): (*phase, "compact"), (2000, 3000): phase}, end=5000)) == [
        ("import", 2000, 3000), ("compact", 2400, 2500)]


def test_a_burst_that_moves_through_a_pool_is_one():
    text = "".join(thread(tid, {(190 + 10 * tid, 200 + 10 * tid): SLOW}, end=600, comm=f"pool-{tid}")
                   for tid in range(1, 17))
    burst, = bursts(text)
    assert (burst["scope"], burst["threads"], burst["samples"]) == ("pool", 16, 160)
    assert burst["share"] == pytest.approx(100 / 16, 0.02)


def test_a_thread_that_sleeps_between_bursts_has_them_all():
    text = thread(1) + thread(2, {(400, 500): SLOW, (1200, 1350): SLOW}, comm="janitor", usual=None)
    assert found(text) == [("compact", 400, 500), ("compact", 1200, 1350)]


def test_stalls_may_have_most_samples_of_a_thread_that_mostly_waits():
    stalls = [(400, 600), (1000, 1200), (1500, 1700)]
    requests = {(tick, tick + 1): USUAL[tick // 5 % 4] for tick in range(0, 2000, 5)}
    assert found(thread(1, dict.fromkeys(stalls, SLOW) | requests, usual=None)) == [
        ("compact", *stall) for stall in stalls]


@pytest.mark.parametrize("text", [
    thread(1) + thread(2, {(500, 700): None}, usual=[("main", "other")]) + thread(3, {(500, 700): None}),
    thread(1, {(500, 540): SLOW}),
    thread(1, {(500, 505): SLOW, (505, 590): None, (590, 595): SLOW}),
    thread(1, {(start, start + 100): (*SLOW, f"step{start // 100 % 5}") for start in range(0, 2000, 100)}),
    thread(1, {(start, start + 250): SLOW for start in range(100, 2000, 500)}),
    thread(1, {(tick, tick + 3): SLOW for tick in range(500, 700, 4)},
           period=lambda stack: 1 if stack == SLOW else 1000),
    thread(1) + thread(0, {(500, 700): ("idle",)}, comm="swapper", usual=None),
], ids=["others stop", "too short", "mostly asleep", "a slow loop", "half of the time", "little weight", "idle"])
def test_no_burst(text):
    assert found(text, "--edges") == []


@pytest.mark.parametrize("start, end", [(0, 300), (1700, 2000), (800, 1000)])
def test_a_start_or_end_is_only_noted(start, end):
    text = thread(1) + thread(2, start=start, end=end, usual=[SLOW])
    done = run("bursts", stdin=text)
    assert done.stdout == b"no bursts in 2.00 s\n"
    assert f"compact for {end - start}.0 ms in app (2); --edges lists it" in done.said
    assert found(text, "--edges") == [("compact", start, end)]


def test_the_steps_of_a_start_are_no_bursts():
    during = {(0, 100): ("main", "link"), (100, 200): ("main", "load"), (200, 300): ("main", "warm"), (900, 999): SLOW}
    assert found(thread(1, during)) == [("compact", 900, 999)]


def test_options_choose_what_counts():
    assert found(thread(1, {(500, 530): SLOW}), "--min-duration=20ms") == [("compact", 500, 530)]
    assert found(PERIODIC, "--idle=maintain") == found(PERIODIC, "--min-duration=0.2") == []
    assert found(PERIODIC, "--hide=compact", "--time=100,100.7") == [("maintain", 300, 400)]


def test_the_stalls_of_a_recording_are_its_bursts():
    truth = [line.split() for line in (CORPORA / "stall.truth").read_text().splitlines() if "rebuild" in line]
    got = json.loads(run("bursts", "--format=json", CORPORA / "stall.txt.gz").stdout)["inputs"][0]["bursts"]
    assert [(burst["function"], burst["start"], burst["end"]) for burst in got] == [
        (name, pytest.approx(float(start), abs=0.005), pytest.approx(float(end), abs=0.005))
        for name, _, _, start, end in truth]


@pytest.mark.parametrize("arguments, status, words", [
    ([CORPORA / "c-fp-minimal.txt"], 1, "finding bursts needs timestamps; "),
    ([ROOT / "tests/expected/c-fp.folded"], 1, "finding bursts needs timestamps"),
    (["--off-cpu", CORPORA / "stall-off-cpu.txt.gz"], 2, "--off-cpu cannot be used"),
    ([CORPORA / "node-jit.txt"], 0, "hides short bursts; record with perf record -F 999"),
])
def test_what_cannot_be_answered_is_explained(arguments, status, words):
    assert words in run("bursts", *arguments, status=status).said


@pytest.mark.full
@pytest.mark.parametrize("name", ["2 threads", "99 Hz", "starts and ends", "loop in step with the sampler"])
def test_the_benchmark_finds_what_it_plants(monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "bench")
    score = importlib.import_module("bursts").try_service(name, 0, 0)
    assert score.planted and score.steady and not score.faults
