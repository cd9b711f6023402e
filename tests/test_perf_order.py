"""Recordings of many blocks, which workers read side by side. Each sample must get what was true at its time."""
import random
import resource
import struct
from collections import Counter

import pytest
from perf_layouts import (A, B, CHAIN, IN_KERNEL, IN_USER, KERNEL_CODE, RAW, TRAILERS, chain, event, raw, record,
                          sample, words)
from program import RACE_CHECKED, SANITIZED, TINY, run, weights, zstd_frame
from recordings import KERNEL, USER

FORK, EXIT, FOLDER_FEATURE = 7, 4, 1 << 24
ROUND = record(68, b"")
SECOND = 10**9
BINARIES = [SANITIZED, *(pytest.param(binary, marks=pytest.mark.full) for binary in (RACE_CHECKED, TINY))]
for_each_build = pytest.mark.parametrize("binary", BINARIES, ids=["asan", "tsan", "tiny"])


def mapped(path, time, pid=7, start=A & ~0xfff, mode=USER):
    return record(1, words(pid << 32 | pid, start, 4096, 0) + path.encode().ljust(32, b"\0") +
                  words(pid << 32 | pid, time), mode)


def task(kind, pid, tid, time, parent=7):
    return record(kind, struct.pack("<4I", pid, parent, tid, parent) + words(time, tid << 32 | pid, time))


def piped(head, *records):
    return b"PERFILE2" + words(16) + head + b"".join(records)


def in_file_mode(head, data, features=0):
    attr = head[8:136] + words(0, 0)
    start = 104 + len(attr)
    sections = words(start + len(data) + 16, 8, 1) if features else b""
    return b"PERFILE2" + words(104, len(attr), 104, len(attr), start, len(data), 0, 0, features, 0, 0, 0) + \
        attr + data + sections


def compressed(data):
    packed = zstd_frame(data)
    pieces = (packed[at:at + 3001] for at in range(0, len(packed), 3001))
    return b"".join(struct.pack("<IHH", 81, 0, 8 + len(piece)) + piece for piece in pieces)


HEAD = event(CHAIN | RAW, flags=TRAILERS)


@pytest.fixture(scope="module")
def machine():
    """Each CPU's records in each round, and the right result. Another file is mapped to one place again and again.
    Some samples have what look like later samples in their raw data, to mislead a worker's guess."""
    chance, want, rounds, path = random.Random(1), Counter(), [], "first"
    decoys = raw(bytes(4) + sample(chain(IN_USER, B) + raw(b""), time=1 << 50) * 60)
    for start in range(2, 8000, 1000):
        rounds.append([b""] * 3)
        for time in range(start, start + 1000):
            is_in_kernel = chance.random() < 0.2
            if chance.random() < 0.02:
                path = f"file{time}"
                entry = mapped(f"/{path}", time)
            else:
                frames = (IN_KERNEL, KERNEL_CODE, IN_USER, A) if is_in_kernel else (IN_USER, A)
                entry = sample(chain(*frames) + (decoys if chance.random() < 0.1 else raw(b"")), time=time,
                               period=time, mode=KERNEL if is_in_kernel else USER)
                want[f"[{path}]" + ";f0" * is_in_kernel] += time
            rounds[-1][chance.randrange(3)] += entry
    setup = mapped("[kernel.kallsyms]_text", 0, 0, KERNEL_CODE, KERNEL) + mapped("/first", 1)
    return setup, rounds, want


@pytest.fixture(scope="module")
def options(tmp_path_factory):
    """The kernel has enough symbols for other workers to get on while one loads them."""
    kallsyms = tmp_path_factory.mktemp("kernel") / "kallsyms"
    kallsyms.write_text("".join(f"{KERNEL_CODE + 16 * index:x} T f{index}\n" for index in range(30000)))
    return ["--no-comm", f"--kallsyms={kallsyms}"]


@for_each_build
@pytest.mark.parametrize("pack", [bytes, compressed])
@pytest.mark.parametrize("wrap", [piped, in_file_mode])
def test_cpus_are_merged_by_time(machine, options, wrap, pack, binary, tmp_path):
    setup, rounds, want = machine
    path = tmp_path / "perf.data"
    path.write_bytes(wrap(HEAD, setup + b"".join(pack(b"".join(cpus)) + ROUND for cpus in rounds)))
    for threads in (["-j1"], ["-j7", "--chunk-size=20K"]):
        assert weights(run(*options, *threads, path, binary=binary).stdout) == want
    assert weights(run(*options, "-j3", stdin=path.read_bytes(), binary=binary).stdout) == want


def write_folder(folder, setup, files):
    (folder / "data").write_bytes(in_file_mode(HEAD, setup, FOLDER_FEATURE))
    for index, data in enumerate(files):
        (folder / f"data.{index}").write_bytes(data)


@for_each_build
@pytest.mark.parametrize("pack", [bytes, compressed])
def test_a_folder_s_files_are_merged_though_one_goes_back_in_time(machine, options, pack, binary, tmp_path):
    setup, rounds, want = machine
    first, second, third = (b"".join(cpus[cpu] for cpus in rounds) for cpu in range(3))
    write_folder(tmp_path, setup, [pack(first + second), b"", pack(third)])
    for threads in ("-j1", "-j7"):
        assert weights(run(*options, threads, tmp_path, binary=binary).stdout) == want


def test_a_folder_may_have_more_files_than_can_be_open(tmp_path):
    plain = chain(IN_USER, A) + raw(b"")
    files = [sample(plain, time=1 + cpu) + sample(plain, time=500) for cpu in range(200)]
    write_folder(tmp_path, mapped("/a", 0), files)
    done = run("--no-comm", "-j4", tmp_path, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32)))
    assert done.stdout == b"[a] 400\n"


@pytest.mark.parametrize("damage, said, want",
                         [(b"\x09\0\0", "cut short", b"[a] 3\n"), (bytes(8), "corrupt", b"[a] 2\n")])
def test_damage_in_a_folder_s_file(damage, said, want, tmp_path):
    one = sample(chain(IN_USER, A) + raw(b""))
    write_folder(tmp_path, mapped("/a", 0), [one, one + damage, one])
    done = run("--no-comm", tmp_path, status=3)
    assert (done.stdout, said in done.said) == (want, True)


def after_many_exits(head, before, pause, *late_samples):
    """Process 9 has the maps of process 7."""
    others = [task(kind, pid, pid, 100 + pid + pause) for pid in range(100, 1200) for kind in (FORK, EXIT)]
    recording = piped(head, mapped("/a", 1), task(FORK, 9, 9, 2), *before, *others, *late_samples)
    return run("--no-comm", stdin=recording).stdout.decode()


@pytest.mark.parametrize("before, pause, want", [
    ([task(EXIT, 9, 9, 10)], 60 * SECOND, "[unknown] 1\n"),
    ([task(EXIT, 9, 9, 10)], SECOND, "[a] 1\n"),
    ([task(FORK, 9, 10, 3, parent=9), task(EXIT, 9, 9, 10)], 60 * SECOND, "[a] 1\n"),
    ([task(EXIT, 9, 9, 10), task(FORK, 9, 9, 11)], 60 * SECOND, "[a] 1\n"),
    ([task(EXIT, 9, 10, 10)], 60 * SECOND, "[a] 1\n"),
], ids=["long gone", "being taken apart", "a thread lives on", "its pid is used again", "an unknown thread exits"])
def test_only_a_process_that_is_long_gone_loses_its_maps(before, pause, want):
    late = sample(chain(IN_USER, A), 10, 100 * SECOND, pid=9)
    assert after_many_exits(event(CHAIN, flags=TRAILERS), before, pause, late) == want


def test_waits_at_the_end_find_the_maps_of_any_process():
    head = event(CHAIN, config=10, flags=TRAILERS) + record(78, words(2, 1) + b"offcpu-time\0")
    wait = sample(chain(IN_USER, A), 9, 0xffffffff << 32, pid=9)
    assert after_many_exits(head, [task(EXIT, 9, 9, 10)], 60 * SECOND, wait) == "[a] 1\n"
