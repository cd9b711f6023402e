"""Each read, write, allocation and thread of a job fails in turn, or is met by Ctrl-C."""
import gzip
import itertools
import os
import random
import re
import shutil
import signal
import subprocess

import pytest
from archives import BY_HOST, make_archive, outcome
from program import CORPORA, ENVIRONMENT, RELEASE, ROOT, SANITIZED, compress, run, sample, weights

CAUSES = {"read": "Input/output error", "write": "No space left", "allocation": "memory|cannot start a thread",
          "thread": "cannot start a thread", "signal": ""}
# Of the calls of a kind. Set the variable to try more of a job's thousands of allocations.
MOST_TRIED = int(os.environ.get("FAULTS_TRIED", 40))
RECORDINGS = CORPORA / "perf-data"
FILES = f"--symfs={RECORDINGS}/root --buildid-dir={RECORDINGS}/none"
JOBS = {
    "large text": "large.txt",
    "two streams": "small.gz small.zst",
    "UTF-16": "small.utf16",
    "JSON dump": f"{CORPORA}/jstack-21.json",
    "recording": f"{FILES} {RECORDINGS}/compressed.data",
    "packed recording": f"{FILES} recording.gz",
    "folder": f"{FILES} {RECORDINGS}/threads.data",
    "unwinding": f"{FILES} {RECORDINGS}/dwarf.data",
    "source lines": f"{FILES} --srcline --inline {RECORDINGS}/plain.txt.gz",
    "renaming": "--demangle --strip-ids --rename=a=b mangled.txt",
    "runs": f"runs --format=perf {CORPORA}/stall.txt.gz",
    "report": f"report --format=json {CORPORA}/c-fp.txt",
    "picture": f"diff --format=svg {CORPORA}/cxx-fp.txt {CORPORA}/cxx-dwarf.txt",
    "export": f"--format=pprof {CORPORA}/c-fp.txt",
}


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    folder = tmp_path_factory.mktemp("faults")
    for name, flags in (("io.so", []), ("all.so", ["-DWITH_ALLOCATIONS"])):
        subprocess.run(["cc", "-shared", "-fPIC", "-D_GNU_SOURCE", *flags, ROOT / "tests/faults/inject.c", "-o", name],
                       check=True, cwd=folder)
    texts = [sample("main", f"f{number}" * 30, "leaf").encode() for number in range(5000)]
    inputs = {"large.txt": b"".join(texts), "small.gz": gzip.compress(b"".join(texts[:50])),
              "small.zst": compress("zstd", b"".join(texts[50:99])),
              "small.utf16": b"".join(texts[:200]).decode().encode("utf-16"),
              "mangled.txt": sample("_ZN3geo1P4areaEv", "_RNvCs1234_4shop8checkout").encode(),
              "recording.gz": gzip.compress((RECORDINGS / "plain.data").read_bytes())}
    for name, data in inputs.items():
        (folder / name).write_bytes(data)
    return folder


def faulty_runs(workshop, scratch, kind, arguments, prepare):
    """Yields a finished run for each call of the kind, or for a seeded choice of them."""
    mark = scratch / "mark"
    (scratch / "tmp").mkdir()

    def attempt(call, lasts):
        prepare()
        environment = {**ENVIRONMENT, "FAULT_KIND": kind, "FAULT_AT": str(call), "FAULT_MARK": str(mark),
                       "LD_PRELOAD": str(workshop / ("all.so" if kind == "allocation" else "io.so")),
                       "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0", "TMPDIR": str(scratch / "tmp"),
                       **({"FAULT_LASTS": "1"} if lasts else {})}
        done = run(*arguments, "-j2", env=environment, cwd=workshop,
                   binary=RELEASE if kind == "allocation" else SANITIZED,
                   status=(0, -signal.SIGINT) if kind == "signal" else (0, 1, 3),
                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        done.has_failed = mark.exists()
        shutil.rmtree(mark, ignore_errors=True)
        assert not os.listdir(scratch / "tmp")
        assert not done.returncode or re.search(CAUSES[kind], done.said), (call, done.said)
        return done

    reach = next(2 ** bits for bits in itertools.count() if not attempt(2 ** bits, False).has_failed)
    assert reach > 1
    most = MOST_TRIED * (4 if kind == "allocation" else 1)
    for call in sorted(random.Random(reach).sample(range(1, reach), min(reach - 1, most))):
        for lasts in (False, True) if kind == "thread" else (False,):
            done = attempt(call, lasts)
            if not done.has_failed:
                return
            yield done


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("job", JOBS)
def test_a_result_is_right_or_says_what_it_lacks(job, kind, workshop, tmp_path):
    out = tmp_path / "out/result"
    out.parent.mkdir()
    want = run(*JOBS[job].split(), cwd=workshop).stdout
    for done in faulty_runs(workshop, tmp_path, kind, [*JOBS[job].split(), "-o", out], lambda: out.write_text("older")):
        got = out.read_bytes()
        assert os.listdir(out.parent) == [out.name]
        if done.returncode == 3:
            assert kind == "read" or "a copy in TMPDIR" in done.said
            assert JOBS[job].startswith(("runs", "report", "diff", "--format")) or weights(got) <= weights(want)
        elif done.returncode < 0:
            assert got in (b"older", want)
        else:
            assert got == (b"older" if done.returncode else want), done.said


def snapshot(out):
    return {str(path.relative_to(out)): path.read_bytes() for path in out.rglob("*")
            if path.is_file() and ".state" not in path.parts}


@pytest.mark.parametrize("kind", CAUSES)
@pytest.mark.parametrize("way", ["walk", "list", "merge"])
def test_a_batch_keeps_its_older_results_and_recovers(way, kind, workshop, tmp_path):
    archive, older, out, shard = (tmp_path / name for name in ("archive", "older", "out", "shard"))
    _, statuses = make_archive(archive, 6)
    shutil.copy(RECORDINGS / "plain.data", archive / "day0" / os.listdir(archive / "day0")[0])
    for path in statuses:
        if statuses[path] in ("failed", "partial"):
            os.unlink(path)
    job = ["batch", archive, *BY_HOST, *FILES.split()]
    run(*job, "-o", older)
    for path in archive.glob("*/*"):
        (path / "new").write_text("a;b 1\n")
    os.utime(next(archive.glob("*/*/plain.data")))
    (tmp_path / "list").write_text("".join(f"{path}\n" for path in archive.glob("*/*/*")))
    run(*job, "-o", shard)
    job = {"walk": job, "list": [*job, "--files-from", tmp_path / "list"], "merge": ["batch", "--merge", shard]}[way]
    before, after = snapshot(older), snapshot(shard)

    def prepare():
        shutil.rmtree(out, ignore_errors=True)
        shutil.copytree(older, out)

    for done in faulty_runs(workshop, tmp_path, kind, [*job, "-o", out], prepare):
        got = snapshot(out)
        assert not list(out.glob(".state/scratch/*"))
        if done.returncode == 3:
            assert all(stacks <= outcome(shard)[0][name] for name, stacks in outcome(out)[0].items())
        elif done.returncode:
            assert all(got.get(name) in (before.get(name), after.get(name)) for name in {*got, *before})
        else:
            assert got == after, done.said
        run(*job, "-o", out, binary=RELEASE)
        assert snapshot(out) == after
