"""Groups, the ledger, resuming and shards."""
import fcntl
import itertools
import os
import random
import resource
import shutil
import subprocess
import time

import pytest
from archives import BY_HOST, ledger, make_archive, results, summary, write
from program import ENVIRONMENT, RELEASE, ROOT, SANITIZED, run, sample, weights


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archive")
    return folder, make_archive(folder, 10000)


def test_a_mixed_archive_under_tight_limits(tmp_path):
    want = make_archive(tmp_path / "in", 700)
    done = run("batch", tmp_path / "in", *BY_HOST, "-j3", "--memory-limit=8M", "-o", tmp_path / "out", status=3,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert summary(tmp_path / "out") == want
    assert "failed: zstd stream is cut short" in done.said


@pytest.mark.full
def test_kills_at_any_moment_change_nothing(large, tmp_path):
    command = [RELEASE, "batch", large[0], *BY_HOST, "-o"]
    start = time.monotonic()
    run(*command[1:], tmp_path / "clean", status=3, binary=RELEASE)
    whole, chance = time.monotonic() - start, random.Random(1)
    assert summary(tmp_path / "clean") == large[1]
    for _ in range(12):
        with subprocess.Popen([*command, tmp_path / "killed"], stderr=subprocess.DEVNULL) as process:
            time.sleep(chance.random() * whole / 4)
            process.kill()
    run(*command[1:], tmp_path / "killed", status=3, binary=RELEASE)
    assert summary(tmp_path / "killed") == large[1]
    assert len({run("--all-events", tmp_path / out, binary=RELEASE).stdout for out in ("killed", "clean")}) == 1


@pytest.mark.full
def test_shards(large, tmp_path):
    shards = [tmp_path / str(index) for index in range(3)]
    for index, shard in enumerate(shards):
        run("batch", large[0], *BY_HOST, f"--shard={index}/3", "-o", shard, status=3, binary=RELEASE)
    merge = ["batch", "--merge", "-o", tmp_path / "out"]
    run(*merge, *shards, status=3, binary=RELEASE)
    assert summary(tmp_path / "out") == large[1]
    assert "shard 2/3 is missing" in run(*merge, *shards[:2], status=1).said
    assert "given twice" in run(*merge, *shards, shards[0], status=1).said
    run("batch", large[0], *BY_HOST, "--no-comm", "--shard=2/3", "-o", shards[2], status=3, binary=RELEASE)
    assert "other folding options" in run(*merge, *shards, status=1).said
    assert summary(tmp_path / "out") == large[1]


def test_only_what_has_changed_is_read(tmp_path):
    archive = write(tmp_path / "in", {"d1/a/x": sample("f"), "d1/b/x": sample("g"), "d2/b/x": sample("g")})
    out = archive / "out"
    assert "3 read now" in run("batch", archive, *BY_HOST, "-o", out).said
    assert "3 ok, 0 partial, 0 failed, 0 skipped; 0 read now" in run("batch", archive, *BY_HOST, "-o", out).said
    shutil.rmtree(archive / "d1/a")
    write(archive, {"d2/b/x": sample("g") * 2})
    assert "1 read now" in run("batch", archive, *BY_HOST, "-o", out).said
    assert sorted(os.listdir(out)) == [".state", "host=b", "ledger.jsonl"]
    assert results(out) == {"host=b/cycles.folded": {"app;g": 3}}

    assert "0 read now" in run("batch", archive, BY_HOST[0], "--group-by=day,host", "-o", out).said
    assert results(out) == {"day=d1/host=b/cycles.folded": {"app;g": 1}, "day=d2/host=b/cycles.folded": {"app;g": 2}}
    assert "folding options differ" in run("batch", archive, "--no-comm", "-o", out).said
    assert results(out) == {"cycles.folded": {"g": 3}}


def test_older_results_survive(tmp_path):
    archive, out = write(tmp_path / "in", {"a": sample("f")}), tmp_path / "out"
    run("batch", archive, "-o", out)
    before = summary(out)
    write(archive, {"b": "".join(sample(f"function{index}") for index in range(3000))})
    assert "File too large" in run("batch", archive, "-o", out, status=1,
                                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))).said
    run("batch", tmp_path / "unmounted", "-o", out, status=1)
    with open(out / ".state/lock") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        assert "another job" in run("batch", archive, "-o", out, status=1).said
    assert summary(out) == before
    run("batch", archive, "-o", out)
    assert len(results(out)["cycles.folded"]) == 3001


def test_a_file_that_outgrows_memory_is_spilled(tmp_path):
    chance = random.Random(1)
    text = "".join(sample(*chance.choices("abcd", k=14), event=chance.choice("xy")) for _ in range(20000))
    run("batch", write(tmp_path / "in", {"big": text}), "-j2", "--memory-limit=1M", "--hide=d", "-o", tmp_path / "out")
    assert results(tmp_path / "out") == {
        f"{event}.folded": weights(run("--hide=d", f"--event-filter={event}", stdin=text).stdout) for event in "xy"}


@pytest.mark.parametrize("limit", ["1M", "1G"])
def test_fractions_are_rounded_once_per_file(limit, tmp_path):
    shares = ["0.4", "0.1", "0.125", "0.124999", "2.75"]
    text = "".join(f"main;f{index} {shares[index % 5]}\n" for index in range(15000)) * 4
    run("batch", write(tmp_path / "in", {"big": text}), "-j1", "--chunk-size=8K", f"--memory-limit={limit}", "-o",
        tmp_path / "out")
    assert dict(results(tmp_path / "out")["samples.folded"]) == {
        f"main;f{index}": [2, 0, 1, 0, 11][index % 5] for index in range(15000)}


@pytest.mark.parametrize("replace", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")], ids=["FIFO", "device"])
def test_a_file_that_stops_being_regular_after_the_listing_fails(replace, tmp_path):
    archive = write(tmp_path / "in", {"a": sample("f"), "b": sample("g")})
    with subprocess.Popen([SANITIZED, "batch", "--files-from=-", "-o", tmp_path / "out"], stdin=subprocess.PIPE,
                          env=ENVIRONMENT) as job:
        try:
            # Once more than its buffers hold is written, the job has looked at both files.
            job.stdin.write(f"{archive}/a\n{archive}/b\n".encode() + (b" " * 1023 + b"\n") * 8192)
            job.stdin.flush()
            (archive / "b").unlink()
            replace(archive / "b")
            job.stdin.close()
            assert job.wait(60) == 3
        finally:
            job.kill()
    assert results(tmp_path / "out") == {"cycles.folded": {"app;f": 1}}
    assert ledger(tmp_path / "out")[f"{archive}/b"]["message"] == "it is no regular file"


def test_text_with_no_callers_counts_with_a_warning(tmp_path):
    archive = write(tmp_path / "in", {"vmstat": "nr_free 977\nnr_dirty 3\n", "stacks": "idle 5\nmain;f 2\nmain 1\n"})
    job = ["batch", archive, "-o", tmp_path / "out"]
    for _ in "read", "recalled":
        assert "vmstat: it may be a list of counters" in run(*job).said
    assert [bool(line["message"]) for line in ledger(tmp_path / "out").values()] == [False, True]
    assert "counters" in run(*job, "--strict", status=1).said
    run(*job, "--strict", "--input-format=folded")
    assert results(tmp_path / "out")["samples.folded"]["nr_free"] == 977


@pytest.mark.parametrize("targets", itertools.permutations(["far", "far/d", "far/d/x"]), ids=" ".join)
def test_a_file_that_several_links_lead_to_counts_once(targets, tmp_path):
    write(tmp_path, {"in/own": sample("own"), "far/d/x": sample("x"), "far/d/y": sample("y"), "far/z": sample("z")})
    for index, target in enumerate(targets):
        (tmp_path / f"in/link{index}").symlink_to(tmp_path / target)
    run("batch", tmp_path / "in", "-o", tmp_path / "out")
    assert results(tmp_path / "out") == {"cycles.folded": {"app;own": 1, "app;x": 1, "app;y": 1, "app;z": 1}}


def test_odd_names_and_links(tmp_path):
    archive = write(tmp_path / "in", {"perf-..-1.txt": sample("f", event="../../e"), "notes/x": sample("f")})
    (archive / "notes/loop").symlink_to("..")
    (archive / "perf-latest-1.txt").symlink_to("perf-..-1.txt")
    (archive / "perf-gone-1.txt").symlink_to("nowhere")
    (archive / "perf-far-1.txt").symlink_to(write(tmp_path / "elsewhere", {"x": sample("g")}) / "x")
    os.mkfifo(archive / "perf-fifo-1.txt")
    run("batch", "in", "--layout=perf-{host}-{day}.*", "--group-by=host", "-o", "out", status=3, cwd=tmp_path)
    assert summary(tmp_path / "out") == (
        {"host=%2E./%2E.%2F..%2Fe.folded": {"app;f": 1}, "host=far/cycles.folded": {"app;g": 1}},
        {"in/notes/loop": "failed", "in/notes/x": "skipped", "in/perf-..-1.txt": "ok", "in/perf-far-1.txt": "ok",
         "in/perf-fifo-1.txt": "skipped", "in/perf-gone-1.txt": "failed", "in/perf-latest-1.txt": "skipped"})


@pytest.mark.parametrize("folders, listed", [([], "in/d/a/x"), (["in"], "in/d/a/x"), (["in"], "d/a/x"),
                                             (["in"], "./d/a/x")])
def test_files_from(folders, listed, tmp_path):
    write(tmp_path / "in", {"d/a/x": sample("f"), "d/b/x": sample("g")})
    run("batch", *folders, "--files-from=-", *BY_HOST, "-o", "out", stdin=f"{listed}\r\nabsent\n", status=3,
        cwd=tmp_path)
    assert results(tmp_path / "out") == {"host=a/cycles.folded": {"app;f": 1}}
    assert ledger(tmp_path / "out")["absent"]["status"] == "failed"


def test_a_folder_of_format_1_still_opens(tmp_path):
    shutil.copytree(ROOT / "tests/stored/batch-1", tmp_path, dirs_exist_ok=True)
    for path in (tmp_path / "archive").rglob("*.txt"):
        os.utime(path, (1700000000, 1700000000))
    want = {"day=mon/cycles.folded": {"kiln;main;blend": 700, "kiln;main;grind": 1000},
            "day=mon/jstack.folded": {"mixer;java.lang.Thread.run;demo.Mixer.blend": 1}}
    (tmp_path / "archive").rename(tmp_path / "away")
    assert "an older foldstack" in run("batch", "--merge", "out", "--group-by=day", "-o", "all", cwd=tmp_path).said
    assert results(tmp_path / "all") == want

    (tmp_path / "away").rename(tmp_path / "archive")
    for out in "out", "all":
        said = run("batch", "archive", BY_HOST[0], "--group-by=day", "-o", out, cwd=tmp_path).said
        assert "2 read now" in said and "another version" in said
        assert results(tmp_path / out) == want
        assert [path.suffix for path in (tmp_path / out / ".state/results").iterdir()] == [".pack"]
    manifest = tmp_path / "out/.state/manifest.json"
    manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 99'))
    assert "format version 99" in run("batch", "archive", "-o", "out", status=1, cwd=tmp_path).said


def test_a_list_with_nul_bytes_is_refused_and_the_results_stay(tmp_path):
    want, statuses = make_archive(tmp_path / "in", 9)
    job = ["batch", tmp_path / "in", *BY_HOST, "-o", tmp_path / "out", "--files-from=-"]
    run(*job, stdin="\r\n".join(statuses).encode("utf-16"), status=(0, 3))
    assert "NUL bytes" in run(*job, stdin="\0".join(statuses), status=1).said
    assert results(tmp_path / "out") == want
