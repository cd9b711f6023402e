"""Single-CPU runs."""
import gzip
import json
import random
from xml.etree import ElementTree

import pytest
from program import CORPORA, SANITIZED, TINY_CHUNKS, run, sample, weights

STALL = CORPORA / "stall.txt.gz"


def report(*arguments, **options):
    return json.loads(run("runs", "--format=json", *arguments, **options).stdout)["inputs"][0]


def ticks(cpu, first, end, leaf="f", offset=0.0, **fields):
    """A sample each millisecond."""
    fields.setdefault("ids", f"{100 + cpu:5}")
    return "".join(sample(leaf, cpu=cpu, time=1 + (tick + offset) / 1000, **fields) for tick in range(first, end))


def spans(found):
    return [(round((entry["start"] - 1) * 1000), entry["samples"]) for entry in found["runs"]]


@pytest.mark.parametrize("lane", ["cpu", "thread"])
def test_the_lone_phases_of_a_real_program(lane):
    truth = [line.split() for line in (CORPORA / "stall.truth").read_text().splitlines() if line.startswith("rebuild")]
    found = report(f"--by={lane}", STALL)
    assert len(found["runs"]) == len(truth) == 3
    for entry, (function, cpu, tid, start, end) in zip(found["runs"], truth):
        assert (entry["cpu"], entry["tid"], entry["stack"].split(";")[-1]) == (int(cpu), int(tid), function)
        assert entry["start"] == pytest.approx(float(start), abs=2 * found["interval"])
        assert entry["end"] == pytest.approx(float(end), abs=2 * found["interval"])


def plant_runs(chance):
    """Returns shuffled text and the (start, samples, cpu) of its runs. Times are whole microseconds."""
    cpus = chance.choice([1, 2, 3, 8, 64, 256])
    phases = [chance.randrange(400) for _ in range(cpus)]
    lines, planted, tick = [], [], 0
    for _ in range(chance.randint(1, 5)):
        lone, length = chance.randrange(cpus), chance.randint(1, 12)
        parallel = range(cpus) if cpus > 1 else []
        for busy, count in [(parallel, 4), ([lone], length), (parallel, 4)]:
            for step in range(count):
                for cpu in range(cpus):
                    time = 10**6 + tick * 1000 + phases[cpu] + chance.randrange(40)
                    if cpu in busy:
                        lines.append(sample("f", cpu=cpu, ids=f"{100 + cpu:5}", time=time / 1e6))
                    elif cpus == 1 or chance.random() < 0.7:
                        lines.append(sample("idle", comm="swapper", cpu=cpu, ids="    0", time=time / 1e6))
                    if busy == [lone] and cpu == lone and step == 0 and length >= 4:
                        planted.append((time, length, lone))
                tick += 1
    chance.shuffle(lines)
    return "".join(lines), planted


@pytest.mark.parametrize("seed", range(40))
def test_exactly_the_planted_runs_are_found(seed):
    chance = random.Random(seed)
    text, planted = plant_runs(chance)
    found = report("-j", chance.randint(1, 5), "--chunk-size", chance.randint(100, 9000),
                   f"--by={chance.choice(['cpu', 'thread'])}", stdin=text)
    assert [(round(entry["start"] * 1e6), entry["samples"], entry["cpu"]) for entry in found["runs"]] == planted


def test_a_large_shuffled_timeline_is_sorted():
    times = list(range(10**6, 10**6 + 90001))
    random.Random(1).shuffle(times)
    text = "".join(f"             app    12 [000] {time / 1e6:.6f}: ev:              1000 f (/a)\n" for time in times)
    assert run("runs", "-j5", "--format=timestamps", stdin=text).stdout.decode().splitlines() == [
        f"1 {time % 10**6:06}" for time in sorted(times)]


def test_the_interval_is_the_mean_of_the_middle_gaps():
    text = "".join(sample("f", time=time) for time in (1, 1.001, 1.003, 1.007, 1.107))
    assert report(stdin=text)["interval"] == 0.003


def test_a_gap_above_two_and_a_half_intervals_ends_a_run():
    assert spans(report(stdin=ticks(0, 0, 5) + ticks(0, 6, 11, offset=0.5))) == [(0, 10)]
    assert spans(report(stdin=ticks(0, 0, 5) + ticks(0, 6, 11, offset=0.6))) == [(0, 5), (7, 5)]


def test_options():
    text = ticks(0, 0, 20) + ticks(1, 0, 20, "poll", offset=0.1, comm="other") + ticks(0, 40, 43)
    assert spans(report(stdin=text)) == []
    assert spans(report("--idle=^poll$", stdin=text)) == [(0, 20)]
    assert spans(report("--exclude=poll", "--min-samples=3", stdin=text)) == [(0, 20), (40, 3)]
    assert spans(report("--only-comm=app", "--min-samples=3", "--min-duration=3.5ms", stdin=text)) == [(0, 20)]
    assert spans(report("--only-tid=100", "--interval=10ms", stdin=text)) == [(0, 23)]
    assert report("--gaps", stdin=text)["gaps"] == [{"start": 1.0191, "end": 1.04, "duration": 0.0209}]
    assert len(report("--gaps", "--min-duration=20.9ms", stdin=text)["gaps"]) == 1
    assert report("--gaps", "--min-duration=21ms", stdin=text)["gaps"] == []


def test_by_thread_follows_a_migration_and_by_cpu_counts_threads():
    migrating = ticks(0, 0, 3, ids="    7") + ticks(1, 3, 6, ids="    7")
    assert (spans(report(stdin=migrating)), spans(report("--by=thread", stdin=migrating))) == ([], [(0, 6)])
    shared = report(stdin=ticks(0, 0, 2, ids="    7") + ticks(0, 2, 5, ids="    8"))["runs"][0]
    assert (shared["threads"], shared["tid"], shared["pid"]) == (2, 8, None)


def test_a_thread_that_changes_its_name_is_still_the_most_frequent():
    text = ticks(0, 0, 5, ids="    5") + ticks(0, 5, 7, ids="    6") + ticks(0, 7, 11, ids="    6", comm="new")
    assert report(stdin=text)["runs"][0]["tid"] == 6


def test_only_the_chosen_event_is_on_the_timeline():
    assert spans(report(stdin=ticks(0, 0, 9) + ticks(1, 0, 9, offset=0.1, event="faults"))) == [(0, 9)]


def test_each_input_is_a_timeline_of_its_own(tmp_path):
    (tmp_path / "other").write_text(ticks(1, 0, 9, "g"))
    found = json.loads(run("runs", "--format=json", "-", tmp_path / "other", stdin=ticks(0, 0, 5)).stdout)["inputs"]
    assert [entry["runs"][0]["stack"] for entry in found] == ["app;f", "app;g"]


def test_what_is_missing_is_said():
    assert "-F +time" in run("runs", CORPORA / "c-fp-minimal.txt", status=1).said
    assert "needs timestamps" in run("runs", CORPORA / "jstack-8.txt", status=1).said
    assert "taken by thread" in run("runs", CORPORA / "c-fp.txt").said
    assert "no runs in 18 samples on 2 CPUs, taken every 1.00 ms; 0.0% are idle" in run(
        "runs", stdin=ticks(0, 0, 9) + ticks(1, 0, 9, offset=0.1)).said


@pytest.mark.parametrize("from_file", [False, True])
def test_perf2runs_keeps_the_input_s_own_lines(from_file, tmp_path):
    parallel, lone = ticks(0, 0, 9000) + ticks(1, 0, 9000, offset=0.1), ticks(0, 9010, 9020, "g")
    (tmp_path / "perf2runs").symlink_to(SANITIZED)
    (tmp_path / "capture").write_text(parallel + lone[:-2])
    done = run("capture" if from_file else "-", stdin=parallel + lone[:-2], binary=tmp_path / "perf2runs", cwd=tmp_path)
    assert done.stdout.decode() == lone[:-1]


def test_the_formats_agree(tmp_path):
    folded = run("runs", "--format=folded", "--weight=samples", STALL).stdout
    assert sum(weights(folded).values()) == sum(entry["samples"] for entry in report(STALL)["runs"])
    assert run("--weight=samples", stdin=run("runs", "--format=perf", *TINY_CHUNKS, STALL).stdout).stdout == folded
    assert run("--runs", tmp_path / "runs.json", stdin=gzip.decompress(STALL.read_bytes())).stdout == run(STALL).stdout
    assert json.loads((tmp_path / "runs.json").read_text())["inputs"][0]["runs"] == report(STALL)["runs"]


def test_names_stay_text():
    text = ticks(0, 0, 9, "</title>&\x1b[1m\udcff", comm="<b>").encode(errors="surrogateescape")
    assert report(stdin=text)["runs"][0]["stack"] == "<b>;</title>&\x1b[1m\ufffd"
    assert b"</title>&\\x1b[1m\\xff" in run("runs", stdin=text).stdout
    picture = ElementTree.fromstring(run("runs", "--format=svg", stdin=text).stdout)
    assert "</title>&\ufffd[1m\ufffd" in picture.find(".//{*}title").text


@pytest.mark.parametrize("depth, shown", [
    (16, range(15, -1, -1)), (17, [*range(16, 4, -1), "... 2 more frames", 2, 1, 0]),
    (99, [*range(98, 86, -1), "... 84 more frames", 2, 1, 0])])
def test_a_tooltip_has_both_ends_of_a_deep_stack_and_counts_the_rest(depth, shown):
    text = "".join(sample(*(f"f{level}" for level in range(depth)), time=1 + tick / 1000) for tick in range(9))
    picture = ElementTree.fromstring(run("runs", "--format=svg", stdin=text).stdout)
    lines = picture.find(".//{*}title").text.split("\n")[2:]
    assert [line.strip().removeprefix("mostly in ").removeprefix("from ") for line in lines] == [
        *(level if isinstance(level, str) else f"f{level}" for level in shown), "app"]


def stall_with_timer():
    """Two CPUs work, but for 200 ms only one does, and every 20 ms a timer's thread."""
    return "".join(sample("main", "work", ids=f"{10 + cpu:5}", cpu=cpu, time=1 + tick / 1000 + cpu / 4000)
                   if cpu < 2 else sample("tick", comm="timer", ids="   99", cpu=1, time=1.0005 + tick / 1000)
                   for tick in range(400)
                   for cpu in ([0, 1] if not 100 <= tick < 300 else [0, 2] if tick % 20 == 10 else [0]))


def test_a_note_names_the_thread_that_cuts_a_run_and_the_tolerance_that_joins_it():
    said = run("runs", stdin=stall_with_timer()).said
    assert "timer (99) cuts a run of 201.0 ms at 1.100000 into 11 pieces; --tolerate 10 joins them" in said
    done = run("runs", "--tolerate=10%", "--format=json", stdin=stall_with_timer())
    assert [(found["start"], found["end"], found["samples"], found["tid"])
            for found in json.loads(done.stdout)["inputs"][0]["runs"]] == [(1.1, 1.3, 211, 10)]
    assert not done.said


def test_whole_runs_get_no_note_and_half_cannot_be_tolerated():
    assert not run("runs", CORPORA / "stall.txt.gz").said
    assert "below 50" in run("runs", "--tolerate=50", status=2).said
