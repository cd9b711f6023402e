"""Each read, write, allocation and thread of a job fails in turn, or is met by Ctrl-C; and jobs run under limits."""
import gzip
import itertools
import os
import random
import re
import resource
import shutil
import signal
import subprocess

import pytest
from archives import BY_HOST, make_archive, summary
from program import CORPORA, ENVIRONMENT, RELEASE, ROOT, SANITIZED, compress, run, sample, weights
from recordings import KERNEL, USER, hit, mapping, piped_recording

CAUSES = {"read": "Input/output error", "write": "No space left", "allocation": "memory|cannot start a thread",
          "thread": "cannot start a thread", "signal": ""}
SEARCH_CAUSES = {"open": "Too many open files|Input/output error", "map": "memory"}
LIMITS = [*((resource.RLIMIT_NOFILE, count) for count in range(5, 13)),
          *((resource.RLIMIT_AS, size << 20) for size in range(20, 102, 2))]
LINES = ["--inline", "--srcline"]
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
    "verdict": f"diff --format=markdown {CORPORA}/cxx-fp.txt {CORPORA}/cxx-dwarf.txt",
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
    mark, is_sanitized = scratch / "mark", kind not in ("allocation", "map")
    (scratch / "tmp").mkdir()

    def attempt(call, lasts):
        prepare()
        environment = {**ENVIRONMENT, "FAULT_KIND": kind, "FAULT_AT": str(call), "FAULT_MARK": str(mark),
                       "LD_PRELOAD": str(workshop / ("io.so" if is_sanitized else "all.so")),
                       "ASAN_OPTIONS": "exitcode=99:verify_asan_link_order=0", "TMPDIR": str(scratch / "tmp"),
                       **({"FAULT_LASTS": "1"} if lasts else {})}
        done = run(*arguments, "-j2", env=environment, cwd=workshop,
                   binary=SANITIZED if is_sanitized else RELEASE,
                   status=(0, -signal.SIGINT) if kind == "signal" else (0, 1, 3),
                   preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
        done.has_failed = mark.exists()
        shutil.rmtree(mark, ignore_errors=True)
        assert not os.listdir(scratch / "tmp")
        assert not done.returncode or re.search({**CAUSES, **SEARCH_CAUSES}[kind], done.said), (call, done.said)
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


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


def outcomes_under_limits(attempt, want):
    """Each attempt returns a status, what it said and its result. Yields whether it got by."""
    for kind, most in LIMITS:
        status, said, got = attempt(limited(kind, most))
        names_cause = re.search("Too many open files|memory|cannot start a thread", said)
        assert names_cause if status else got == want, (most, said)
        yield not status


@pytest.fixture(scope="module")
def scattered(tmp_path_factory):
    """A recording whose names lie in kallsyms, a JIT's map, and a debug file with packed sections and a .dwo."""
    folder = tmp_path_factory.mktemp("scattered")
    (folder / "a.c").write_text("static inline __attribute__((always_inline)) void inner(void) "
                                "{ *(volatile int *)8 = 1; }\n"
                                "void _start(void) { inner(); }\n")
    for command in ("cc -O1 -g -gsplit-dwarf -c a.c", "cc -nostdlib -static -Wl,--build-id a.o -o app",
                    "cc -nostdlib -static -Wl,--build-id=none -s a.o -o no-id",
                    "objcopy --only-keep-debug --compress-debug-sections app app.debug",
                    "objcopy --strip-all --add-gnu-debuglink=app.debug app"):
        subprocess.run(command.split(), check=True, cwd=folder)
    entry, text = int.from_bytes((folder / "app").read_bytes()[24:32], "little"), 0xffffffff81000000
    (folder / "kallsyms").write_text(f"{text:x} T _text\n{text + 256:x} T schedule\n")
    (folder / "tmp").mkdir()
    (folder / "tmp/perf-7.map").write_text("5000 100 compiled\n")
    (folder / "in").mkdir()
    (folder / "in/perf.data").write_bytes(piped_recording([
        mapping(KERNEL, text, 1 << 20, b"[kernel.kallsyms]_text", text), mapping(USER, 0x5000, 4096, b"//anon"),
        mapping(USER, 0x400000, 1 << 20, b"/app"), hit(KERNEL, text + 257), hit(USER, 0x5001), hit(USER, entry)]))
    return folder


@pytest.mark.parametrize("kind", ["open", "read", "map", "allocation"])
def test_a_failed_call_in_the_search_for_symbols_is_an_error(kind, scattered, workshop, tmp_path):
    job = [*LINES, "--no-comm", f"--symfs={scattered}", f"--kallsyms={scattered}/kallsyms",
           f"--buildid-dir={scattered}", scattered / "in/perf.data"]
    want = b"_start:a.c:2;inner:a.c:1_[i] 1\ncompiled 1\nschedule 1\n"
    assert run(*job).stdout == want
    for done in faulty_runs(workshop, tmp_path, kind, job, lambda: None):
        assert done.returncode or done.stdout == want, done.said


@pytest.mark.parametrize("command", ["collapse", "report"])
def test_a_shortage_is_an_error(command):
    job = [command, *LINES, *FILES.split(), "-j4", RECORDINGS / "dwarf.data"]

    def attempt(limit):
        done = run(*job, binary=RELEASE, status=(0, 1), preexec_fn=limit)
        return done.returncode, done.said, done.stdout

    assert set(outcomes_under_limits(attempt, attempt(None)[2])) == {False, True}


def test_a_batch_does_not_remember_a_shortage(scattered, tmp_path):
    job = ["batch", "in", *LINES, "--symfs=.", "--kallsyms=kallsyms", "--buildid-dir=.", "-j2", "-o"]
    run(*job, tmp_path / "want", cwd=scattered)
    want, out = snapshot(tmp_path / "want"), tmp_path / "out"

    def attempt(limit):
        shutil.rmtree(out, ignore_errors=True)
        done = run(*job, out, binary=RELEASE, status=(0, 1, 3), preexec_fn=limit, cwd=scattered)
        got = snapshot(out)
        run(*job, out, binary=RELEASE, cwd=scattered)
        assert snapshot(out) == want
        return done.returncode, done.said + got.get("ledger.jsonl", b"").decode(), got

    assert set(outcomes_under_limits(attempt, want)) == {False, True}


def test_many_builds_of_one_binary_need_no_more_descriptors(scattered, tmp_path):
    for number in range(50):
        (tmp_path / f"app/{number}").mkdir(parents=True)
        (tmp_path / f"app/{number}/elf").symlink_to(scattered / "no-id")
    job = [*LINES, f"--symfs={scattered}", f"--buildid-dir={tmp_path}", scattered / "in/perf.data"]
    assert b"inner:a.c:1" in run(*job, "-j1", preexec_fn=limited(resource.RLIMIT_NOFILE, 16)).stdout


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
            assert all(stacks <= summary(shard)[0][name] for name, stacks in summary(out)[0].items())
        elif done.returncode:
            assert all(got.get(name) in (before.get(name), after.get(name)) for name in {*got, *before})
        else:
            assert got == after, done.said
        run(*job, "-o", out, binary=RELEASE)
        assert snapshot(out) == after
