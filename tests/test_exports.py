"""pprof and speedscope files hold exactly the folded stacks. in_viewers.py opens them with the viewers' own code."""
import pytest
from exports import read_pprof, read_speedscope
from pictures import HOSTILE_NAMES
from program import CORPORA, run, sample, weights

SOURCES = ["cxx-fp.txt", "jstack-21.txt", "perf-data/plain.data"]


@pytest.mark.parametrize("source", SOURCES)
def test_an_export_holds_the_folded_stacks(source, tmp_path):
    want = weights(run(CORPORA / source).stdout)
    run(CORPORA / source, "-o", tmp_path / "out.pb.gz")
    run(CORPORA / source, "-o", tmp_path / "out.speedscope.json")
    assert read_pprof((tmp_path / "out.pb.gz").read_bytes())[0] == want
    assert [dict(stacks) for stacks in read_speedscope((tmp_path / "out.speedscope.json").read_bytes()).values()] == [
        want]


@pytest.mark.parametrize("event, kind", [("cpu-clock", ("cpu", "nanoseconds")), ("cycles:u", ("cycles", "count"))])
def test_pprof_is_told_the_unit(event, kind):
    assert read_pprof(run("--format=pprof", stdin=sample("f", event=event, period=9)).stdout)[1] == [
        ("samples", "count"), kind]


def test_a_sum_that_pprof_would_read_as_negative_is_refused():
    assert "63 bits" in run("--format=pprof", stdin=f"a {2**63}\n", status=1).said


def test_speedscope_gets_a_profile_per_thread_in_time_order():
    text = "".join(sample(name, ids=f"7/{tid}", time=time) for name, tid, time in [
        ("b", 8, 3), ("a", 8, 1), ("c", 9, 2), ("a", 8, 2), ("a", 8, 4)])
    assert read_speedscope(run("--format=speedscope", "--time-order", stdin=text).stdout) == {
        "app (8)": [("app;a", 2), ("app;b", 1), ("app;a", 1)], "app (9)": [("app;c", 1)]}


def test_hostile_names_become_valid_text():
    text = b"".join(name + b" 1\n" for name in HOSTILE_NAMES)
    want = {name.decode(errors="replace") for name in HOSTILE_NAMES}
    assert set(read_pprof(run("--format=pprof", stdin=text).stdout)[0]) == want
    assert set(dict(read_speedscope(run("--format=speedscope", stdin=text).stdout)["samples"])) == want
