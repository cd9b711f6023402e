"""An input for each reader, and for each shape of perf text."""
import gzip
import random
import struct
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from dtrace import dtrace_text
from inputs import JSTACK_CORPORA, PERF_CORPORA, repeat_corpora, write_once
from jfr import many_chunks, one_chunk
from json_profiles import call_tree_of
from measure import FOLDSTACK, ROOT
from shapes import SHAPES, call_tree, make_functions, write_shape

RECORDINGS = ROOT / "corpora/perf-data"
OPTIONS = ["-q", f"--symfs={RECORDINGS}/root", f"--buildid-dir={RECORDINGS}/none"]
PERF_RECORD_SAMPLE = 9
REPEATED = {
    "bpftrace": "corpora/stacks-bpftrace.txt", "bcc": "corpora/stacks-offcputime.txt",
    "backtrace": "corpora/backtrace-gdb.txt", "goroutines": "corpora/goroutines-sigquit.txt",
    "javacore": "tests/cases/javacore.txt",
}


def random_stacks(size: int) -> Iterator[list[bytes]]:
    chance = random.Random(1)
    stacks = [chain.folded.split(b";") for chain in call_tree(chance, make_functions(chance, 2000), 3000, 20)]
    return (chance.choice(stacks) for _ in range(size // 400))


def lockstat_report(size: int) -> Iterator[bytes]:
    yield b"Profiling interrupt: 9 events in 1.0 seconds (9 events/sec)\n\n"
    for stack in random_stacks(size // 4):
        yield (b"-" * 79 + b"\nCount indv cuml rcnt     nsec CPU+PIL                Caller\n"
               b"    9   1%%   1%% 0.00     1500 cpu[0]                 %s+0x2c\n\n"
               b"      nsec ------ Time Distribution ------ count     Stack\n"
               b"      2048 |@@@@@@@@@@@@@@@@@@@@@@@@@@@@@@ 9         %s+0x10\n" % (stack[-1], stack[-2]))
        yield from (b" " * 53 + frame + b"+0x10\n" for frame in stack[-3::-1])


def perf_data(size: int) -> Iterator[bytes]:
    """A recording in perf's pipe format, which has no offsets to mend, with each sample many times."""
    data, at = (RECORDINGS / "piped.data").read_bytes(), 16
    yield data[:at]
    while at < len(data):
        kind, _, length = struct.unpack_from("<IHH", data, at)
        yield data[at:at + length] * (size // len(data) if kind == PERF_RECORD_SAMPLE else 1)
        at += length


def pprof(folded: Path) -> Iterator[bytes]:
    yield subprocess.run([FOLDSTACK, str(folded), "--format=pprof"], stdout=subprocess.PIPE, check=True).stdout


def reader_inputs(size: int, folder: Path, shapes: Iterable[str] = SHAPES) -> dict[str, Path]:
    """`size` is in MB, roughly."""
    inputs = {name: write_shape(name, size, folder)[0] for name in shapes}
    for name, corpora in (("corpora", PERF_CORPORA), ("jstack", JSTACK_CORPORA), ("java-json", ["jstack-21.json"])):
        inputs[name] = folder / f"{name}-{size}.txt"
        repeat_corpora(corpora, size * 10**6, inputs[name])
    folded = (b";".join(stack) + b" 7\n" for stack in random_stacks(size * 10**6))
    for name, pieces in (("folded", folded), ("lockstat", lockstat_report(size * 10**6)),
                         ("perf-data", perf_data(size * 10**6))):
        inputs[name] = write_once(folder / f"{name}-{size}.input", pieces)
    inputs["pprof"] = write_once(folder / f"pprof-{size}.input", pprof(inputs["folded"]))
    recording = gzip.decompress((ROOT / "corpora/jfr/async.jfr.gz").read_bytes())
    for name, shape in (("jfr-chunks", many_chunks), ("jfr-events", one_chunk)):
        inputs[name] = write_once(folder / f"{name}-{size}.input", shape(recording, size * 10**6))
    inputs["cpuprofile"] = write_once(folder / f"cpuprofile-{size}.input", call_tree_of(size * 10**6, 0.5).cpuprofile())
    inputs["speedscope"] = write_once(folder / f"speedscope-{size}.input",
                                      call_tree_of(size * 300000, 0.5).speedscope())
    inputs["spring"] = folder / f"spring-{size}.txt"
    repeat_corpora(["json/spring.json"], size * 10**6, inputs["spring"])
    inputs["dtrace"] = write_once(folder / f"dtrace-{size}.input", dtrace_text(size * 10**6, 3000))
    dump = (ROOT / "corpora/jstack-21.txt").read_bytes()
    texts = {name: (ROOT / path).read_bytes() for name, path in REPEATED.items()}
    texts["logged-dumps"] = b"".join(b"2026-01-05T10:00:00Z web-1 | " + line for line in dump.splitlines(True))
    for name, text in texts.items():
        inputs[name] = write_once(folder / f"{name}-{size}.input", [text] * (size * 10**6 // len(text) + 1))
    return inputs
