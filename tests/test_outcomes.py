"""What is told of an input is the same on standard error, under --strict and in a batch's ledger."""
import struct

import pytest
from archives import ledger
from program import CORPORA, run, sample

RECORDINGS = CORPORA / "perf-data"
NO_CACHE = f"--buildid-dir={RECORDINGS}/none"
DUMP = '"main" #1 prio=5 runnable\n\tat A.f(A.java:1)\n\n'
WITH_PERIODS = sample("f", period=1000, event="cpu-clock")
WITHOUT_PERIODS = "app    12 [000]     1.000000: cpu-clock: \n\t            1000 f (/bin/app)\n\n"
LOST_TEXT = sample("f") * 3 + "app    12 [000]     1.000000: PERF_RECORD_LOST lost 1\n"
LOST_DATA = (RECORDINGS / "piped.data").read_bytes() + struct.pack("<IHHQ", 13, 0, 16, 77)

WARNINGS = {
    "lost in text": (LOST_TEXT, [], "the kernel lost 1 sample, 25% of all"),
    "lost in a real capture": ((CORPORA / "lost.txt").read_bytes(), [], "the kernel lost 121 samples"),
    "lost in a recording": (LOST_DATA, [f"--symfs={RECORDINGS}/root", NO_CACHE], "the kernel lost 77 samples"),
    "binary gone, text": (sample("f+0x1 (/gone/app)"), ["--srcline"], "no source lines for '/gone/app': it is missing"),
    "binary gone, recording": ((RECORDINGS / "plain.data").read_bytes(), ["--srcline", NO_CACHE], "/srv/demo/forks"),
    "noise": (sample("f") + "what is this\n", [], "line not understood"),
    "units": (WITH_PERIODS + WITHOUT_PERIODS, [], "added up: samples and nanoseconds of cpu time"),
}


def archive_of(folder, data):
    (folder / "in").mkdir()
    (folder / "in/capture").write_bytes(data.encode() if isinstance(data, str) else data)


@pytest.mark.parametrize("name", WARNINGS)
def test_a_warning_is_told_everywhere_and_fails_strict(name, tmp_path):
    data, options, words = WARNINGS[name]
    archive_of(tmp_path, data)
    for command in ["in/capture"], ["batch", "in", "-o", "out"]:
        said = run(*command, *options, cwd=tmp_path).said
        assert any("warning: " in line and words in line for line in said.splitlines()), said
        done = run(*command, *options, "--strict", "-q", cwd=tmp_path, status=1)
        assert words in done.said and not done.stdout
    line = ledger(tmp_path / "out")["in/capture"]
    assert line["status"] == "ok" and words in line["message"]


def test_lines_that_only_debug_information_lacks_pass_strict_everywhere(tmp_path):
    archive_of(tmp_path, sample("f+0x1 ([kernel.kallsyms])"))
    for command in ["in/capture"], ["batch", "in", "-o", "out"]:
        assert "no source lines for the kernel" in run(*command, "--srcline", "--strict", cwd=tmp_path).said
    assert ledger(tmp_path / "out")["in/capture"]["message"].startswith("note: no source lines")


def test_the_ledger_has_all_that_is_wrong_with_a_file(tmp_path):
    archive_of(tmp_path, LOST_TEXT + "what is this\n" + sample("f", "g")[:-9])
    run("batch", "in", "-o", "out", cwd=tmp_path, status=3)
    message = ledger(tmp_path / "out")["in/capture"]["message"]
    assert message.index("half a line") < message.index("not understood") < message.index("the kernel lost")


@pytest.mark.parametrize("other", [DUMP, WITHOUT_PERIODS], ids=["dump", "no periods"])
def test_units_that_differ_are_named_in_any_order(other, tmp_path):
    (tmp_path / "a").write_text(WITH_PERIODS)
    (tmp_path / "b").write_text(other)
    forwards, backwards = run("flamegraph", "a", "b", cwd=tmp_path), run("flamegraph", "b", "a", cwd=tmp_path)
    assert "warning: weights in different units are added up: samples and nanoseconds of cpu time" in forwards.said
    assert (forwards.stdout, forwards.said) == (backwards.stdout, backwards.said)
    assert b"1,001 mixed units" in forwards.stdout
    run("a", "b", "--strict", cwd=tmp_path, status=1)
    run("a", "b", "--strict", "--weight=samples", cwd=tmp_path)


def test_units_that_fit_draw_no_warning(tmp_path):
    (tmp_path / "capture").write_text(WITH_PERIODS)
    (tmp_path / "folded").write_text("app;g 500\n")
    for order in ["capture", "folded"], ["folded", "capture"]:
        assert b"1.50 us of cpu time" in run("flamegraph", "--strict", *order, cwd=tmp_path).stdout
    run("--strict", stdin=sample("f", event="cpu-clock") + WITHOUT_PERIODS)
    run("--strict", "--all-events", stdin=WITH_PERIODS + sample("f", period=9))


def test_finding_runs_does_not_change_the_picture_nor_the_picture_the_runs(tmp_path):
    text = "".join(sample("main", f"read+0x1 ({module})", time=1 + index / 1000)
                   for index, module in enumerate(["[kernel.kallsyms]", "/lib/libc.so", "/tmp/perf-1.map"] * 3))
    picture = ["--format=svg", "--colors=java"]
    both = run(*picture, "--runs", tmp_path / "runs.folded", stdin=text).stdout
    assert both == run(*picture, stdin=text).stdout and b">kernel<" in both
    assert (tmp_path / "runs.folded").read_text() == "app;main;read 9\n"


def test_a_java_option_does_nothing_to_perf_text():
    assert run("--strip-ids", "--no-include-tname", stdin=sample("f", comm="pool-7")).stdout == b"pool;f 1\n"
    assert run("--strip-ids", "--no-comm", stdin=sample("f-7")).stdout == b"f-7 1\n"


@pytest.mark.parametrize("options, want", [
    (["--include=^leaf$"], "main:a.c:1;leaf:a.c:2 1\n"), (["--include=leaf:a.c:2$"], "main:a.c:1;leaf:a.c:2 1\n"),
    (["--exclude=^leaf$"], ""), (["--hide=^main$"], "leaf:a.c:2 1\n"), (["--skip-after=leaf"], "leaf:a.c:2 1\n"),
    (["--rename=^leaf$=x"], "main:a.c:1;x:a.c:2 1\n"), (["--rename=:2$=:9"], "main:a.c:1;leaf:a.c:9 1\n"),
    (["--rename=^leaf$="], "main:a.c:1 1\n"), (["--rename=^leaf$=x", "--hide=^x$"], "main:a.c:1 1\n"),
], ids=str)
def test_a_pattern_matches_a_name_with_or_without_its_line(options, want):
    text = sample("main", "leaf").replace("leaf+0x1 (/bin/app)\n", "leaf+0x1 (/bin/app)\n  a.c:2\n")
    text = text.replace("main+0x1 (/bin/app)\n", "main+0x1 (/bin/app)\n  a.c:1\n")
    assert run("--srcline", "--no-comm", *options, stdin=text).stdout.decode() == want
