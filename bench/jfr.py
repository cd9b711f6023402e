"""JFR beside async-profiler's converter. The inputs are made of a recording of javac, which needs JDK 17 or later."""
import struct
import subprocess
from collections.abc import Iterator
from pathlib import Path

from inputs import write_once
from measure import FOLDSTACK, ROOT, Check, Contender, Summary, compare, same_weight, summary_of

HEADER = struct.Struct(">8s3Q36s")  # with the chunk's size, and the places of its constants and metadata
SECONDS = 30
SIZE = 250 * 10**6
WORKLOAD = """class Compile {
    public static void main(String[] arguments) {
        for (long end = System.currentTimeMillis() + %d000; System.currentTimeMillis() < end;)
            javax.tools.ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments);
    }
}""" % SECONDS


def record(folder: Path) -> Iterator[bytes]:
    (folder / "Compile.java").write_text(WORKLOAD)
    subprocess.run(["java", "-XX:StartFlightRecording=settings=profile,jdk.ExecutionSample#period=1ms,filename=new.jfr",
                    "Compile.java", "-d", "classes", *map(str, ROOT.glob("corpora/src/*.java"))],
                   cwd=folder, check=True, capture_output=True)
    yield (folder / "new.jfr").read_bytes()


def number_at(data: bytes, at: int) -> tuple[int, int]:
    """A small number, and where it ends."""
    end = next(end for end in range(at, at + 8) if data[end] < 128) + 1
    return sum((byte & 127) << 7 * index for index, byte in enumerate(data[at:end])), end


def one_chunk(recording: bytes, size: int) -> Iterator[bytes]:
    """The recording's first chunk, with its events many times."""
    start, length, constants, metadata, rest = HEADER.unpack_from(recording)
    events, at = bytearray(), HEADER.size
    while at < length:
        record_size, type_at = number_at(recording, at)
        if number_at(recording, type_at)[0] > 1:
            events += recording[at:at + record_size]
        at += record_size
    times = size // len(events)
    yield HEADER.pack(start, length + times * len(events), constants, metadata, rest)
    yield recording[HEADER.size:length]
    yield from [bytes(events)] * times


def many_chunks(recording: bytes, size: int) -> list[bytes]:
    return [recording] * (size // len(recording) + 1)


def without_remarks(check: Check) -> Check:
    """jfrconv prints how long it took."""
    return lambda lines: check(line for line in lines if not line.startswith(b"#"))


def compare_jfr(folder: Path, rounds: int) -> None:
    recording = write_once(folder / "javac.jfr", record(folder)).read_bytes()
    for shape in (many_chunks, one_chunk):
        path = write_once(folder / f"{shape.__name__}.jfr", shape(recording, SIZE))
        own = [FOLDSTACK, "-q", "--no-comm", str(path)]
        # jfrconv adds the samples of threads in native code to the others.
        weight = sum(summary_of([*own, f"--event-filter=jdk.{kind}Sample"]).weight
                     for kind in ("Execution", "NativeMethod"))
        compare(f"JFR, {shape.__name__.replace('_', ' ')}", path.stat().st_size, [
            Contender("foldstack", own),
            Contender("jfrconv", ["jfrconv", "-o", "collapsed", str(path), "/dev/stdout"],
                      without_remarks(same_weight(Summary("", weight)))),
        ], rounds)
