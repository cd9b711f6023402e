"""JFR: real recordings against the JDK's own reading, and made-up ones for what is rare or broken."""
import gzip
import json
import random
import struct

import pytest
from archives import ledger, results
from program import CORPORA, compress, run, weights
from reference.jfr_writer import STACK, THREAD, TYPES, Chunk, method, number, record

NAMES = ["jdk11", "jdk17", "jdk21", "jdk25", "async"]
SAMPLE, ALLOCATION, LOCK = "jdk.ExecutionSample", "jdk.ObjectAllocationSample", "jdk.JavaMonitorEnter"
MAIN = {"javaName": "main", "osThreadId": 7}


def recording(name):
    return gzip.decompress((CORPORA / f"jfr/{name}.jfr.gz").read_bytes())


def printed(name):
    return weights(gzip.decompress((CORPORA / f"jfr/{name}.folded.gz").read_bytes()))


def of_event(stacks, event):
    return {stack.partition(";")[2]: weight for stack, weight in stacks.items() if stack.startswith(event + ";")}


def stack(*names):
    return {"frames": [{"method": method("demo/App", name), "lineNumber": 9} for name in reversed(names)]}


def add(chunk, *names, event=SAMPLE, **fields):
    chunk.event(event, **{"sampledThread": MAIN, "eventThread": MAIN, "stackTrace": stack(*names), **fields})
    return chunk


def whole(*names, **fields):
    return add(Chunk(), *names, **fields).finish()


@pytest.fixture
def read(tmp_path):
    """A file and a pipe are read in different ways, which must agree."""
    def read(data, *options, status=0):
        (tmp_path / "in").write_bytes(data)
        piped, done = run(*options, "-j3", stdin=data, status=status), run(*options, "in", cwd=tmp_path, status=status)
        assert (piped.stdout, piped.returncode) == (done.stdout, done.returncode)
        done.stacks = weights(done.stdout)
        return done
    return read


@pytest.mark.parametrize("name", NAMES)
def test_every_stack_is_the_one_that_jfr_print_shows(name, read):
    got, want = read(recording(name), "--strict", "--all-events").stacks, printed(name)
    # The JDK rounds each duration its own way, by up to a nanosecond.
    assert got == {key: pytest.approx(weight, rel=1e-6 if "Park;" in key or "Enter;" in key else 0, abs=0)
                   for key, weight in want.items()}
    assert weights(run(CORPORA / f"jfr/{name}.jfr.gz").stdout) == of_event(want, SAMPLE)


def test_recordings_of_different_writers_can_be_joined_and_compressed(read):
    want = of_event(sum(map(printed, NAMES), weights("")), SAMPLE)
    data = b"".join(map(recording, NAMES))
    assert read(data).stacks == want == read(compress("zstd", data)).stacks


def test_a_batch_has_a_result_for_each_event(tmp_path):
    run("batch", CORPORA / "jfr", "--layout={name}.jfr.gz", "-o", tmp_path)
    want = sum(map(printed, NAMES), weights(""))
    found = {name.removesuffix(".folded"): stacks for name, stacks in results(tmp_path).items()}
    assert set(found) == {key.partition(";")[0] for key in want}
    assert found[ALLOCATION] == of_event(want, ALLOCATION)
    assert {line["format"] for line in ledger(tmp_path).values() if line["status"] == "ok"} == {"jfr"}


def test_lines_marks_and_modules():
    assert "main;Work.main:Work.java:" in run("--srcline", stdin=recording("jdk21")).stdout.decode()
    top = json.loads(run("report", "-s", "symbol,srcline", "--format=json", stdin=recording("jdk25")).stdout)["rows"][0]
    assert (top["symbol"], top["srcline"]) == ("Work.größe𝑥", "Work.java:18")
    rows = json.loads(run("report", "-s", "dso,symbol", "--format=json", stdin=recording("async")).stdout)["rows"]
    assert ("libjvm.so", "BlockBegin::BlockBegin") in {(row["dso"], row["symbol"]) for row in rows}
    marked = run("--all", stdin=recording("async")).stdout.decode()
    assert "Work.größe𝑥_[j]" in marked and "BlockBegin::BlockBegin " in marked


def test_the_cpu_time_of_jdk_25_can_be_weighed():
    options = ["--event-filter=jdk.CPUTimeSample", "--weight=time"]
    count = sum(of_event(printed("jdk25"), "jdk.CPUTimeSample").values())
    assert weights(run(*options, stdin=recording("jdk25")).stdout).total() >= count * 10**7
    assert "no duration" in run("--weight=time", stdin=recording("jdk25"), status=1).said


def test_without_execution_samples_the_commonest_event_counts(read):
    chunk = add(Chunk(ticks_per_second=2 * 10**9), "make", event=ALLOCATION, weight=64)
    done = read(add(add(chunk, "wait", event=LOCK, duration=600), "wait", event=LOCK, duration=-5).finish())
    assert done.stacks == {"main;demo.App.wait": 300}
    assert f"counted '{LOCK}'" in done.said and ALLOCATION in done.said


def test_a_wall_clock_event_stands_for_several_samples(read):
    wall = "profiler.WallClockSample"
    chunk = Chunk({**TYPES, wall: {**TYPES[SAMPLE], "samples": "int"}})
    add(chunk, "nap", event=wall, samples=40, state={"name": "STATE_SLEEPING"})
    data = add(chunk, "spin", event=wall, samples=1, state={"name": "STATE_RUNNABLE"}).finish()
    assert read(data).stacks == {"main;demo.App.nap": 40, "main;demo.App.spin": 1}
    assert read(data, "--states=WAITING").stacks == {"main;WAITING;demo.App.nap": 40}


def test_times_count_from_the_start_of_the_recording(read):
    data = b""
    for start, names in [(1000, "ba"), (1002, "dc")]:
        chunk = Chunk(start_time=start * 10**9, ticks_per_second=1000)
        for name, ticks in zip(names, [1500, 500]):
            add(chunk, name, startTime=chunk.start_ticks + ticks)
        data += chunk.finish()
    assert read(data, "--time-order").stdout.decode() == "".join(f"main;demo.App.{name} 1\n" for name in "abcd")
    assert {*read(data, "--time=+1.5,+3.5").stacks} == {"main;demo.App.b", "main;demo.App.c"}
    assert {*read(data, "--time=1003,").stacks} == {"main;demo.App.d"}


def test_of_two_constants_with_one_key_the_first_counts(read):
    chunk = add(Chunk(), "first")
    key = chunk.key("jdk.types.Symbol", {"string": "first"})
    chunk.flush()
    chunk.unwritten = {"jdk.types.Symbol": [number(key) + chunk.string("second")], "java.lang.Class": []}
    assert read(chunk.finish(), "--strict").stacks == {"main;demo.App.first": 1}


def test_frames_may_be_constants(read):
    chunk = Chunk({**TYPES, "jdk.types.StackTrace": {"frames": "jdk.types.StackFrame*[]"}})
    assert read(add(chunk, "a", "b").finish()).stacks == {"main;demo.App.a;demo.App.b": 1}


def test_what_the_recording_lacks_or_has_dropped_is_told(read):
    chunk = Chunk({**TYPES, "jdk.DataLoss": {"amount": "long"}, "jdk.CPUTimeSamplesLost": {"lostSamples": "int"}})
    add(chunk, stackTrace={"frames": [{"method": 999}]})
    add(chunk, "a", sampledThread=998)
    chunk.event("jdk.DataLoss", amount=4096)
    chunk.event("jdk.CPUTimeSamplesLost", lostSamples=17)
    chunk.add(9999, b"")
    done = read(chunk.finish())
    assert done.stacks == {"main;[unknown]": 1, "[unknown];demo.App.a": 1}
    for words in ("thread of 2 of its events", "dropped 4096 bytes", "17 samples", "does not describe"):
        assert words in done.said


def with_header(data, offset, form, value):
    return data[:offset] + struct.pack(form, value) + data[offset + struct.calcsize(form):]


def with_record(body):
    chunk = add(Chunk(), "b")
    chunk.body += body(chunk)
    return chunk.finish()


@pytest.mark.parametrize("bad, message", [
    (whole("b")[:30], "cut short in the header"),
    (whole("b")[:90], "cut short"),
    (with_header(whole("b")[:90], 8, ">Q", 2**40), "cut short"),
    (b"rubbish" * 20, "a chunk should start"),
    (with_header(whole("b"), 8, ">Q", 2**63), "corrupt header"),
    (with_header(whole("b"), 56, ">Q", 0), "corrupt header"),
    (with_header(whole("b"), 16, ">Q", 0), "not stopped or dumped"),
    (with_header(whole("b"), 16, ">Q", 68), "corrupt constants"),
    (with_header(whole("b"), 24, ">Q", 68), "corrupt metadata"),
    (with_header(whole("b"), 4, ">H", 3), "versions 1 and 2"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_the_chunks_before_a_bad_one_count(bad, message, read):
    done = read(whole("a") + bad, status=3)
    assert done.stacks == {"main;demo.App.a": 1}
    assert message in done.said and "at offset " in done.said


@pytest.mark.parametrize("body", [
    lambda chunk: b"\0\0", lambda chunk: number(2**40) + b"\5", lambda chunk: record(chunk.ids[SAMPLE], b"\1\1"),
], ids=["no size", "beyond the chunk", "too few fields"])
def test_a_corrupt_record_loses_only_the_rest_of_its_chunk(body, read):
    done = read(with_record(body) + whole("c"), status=3)
    assert done.stacks == {"main;demo.App.b": 1, "main;demo.App.c": 1}
    assert f"at offset {68 + len(add(Chunk(), 'b').body)};" in done.said


def test_a_chunk_that_is_still_being_written_counts_up_to_its_last_flush(read):
    done = read(with_header(whole("a"), 64, "B", 3) + b"\x20\5half", status=3)
    assert done.stacks == {"main;demo.App.a": 1} and "still being written" in done.said


def test_a_real_recording_that_is_cut_keeps_what_was_flushed(read):
    data = recording("jdk25")
    done = read(data[:-200], "--all-events", "--weight=samples", status=3)
    assert done.stacks and done.stacks <= read(data, "--all-events", "--weight=samples").stacks


def fold_all(files, folder):
    (folder / "in").mkdir()
    for index, data in enumerate(files):
        (folder / f"in/{index}").write_bytes(data)
    run("batch", folder / "in", "--layout={n}", "--group-by=n", "-o", folder / "out", status=3)
    lines = ledger(folder / "out")
    return [lines[str(folder / f"in/{index}")] for index in range(len(files))]


@pytest.mark.full
def test_a_cut_at_any_byte_gives_only_whole_samples(tmp_path):
    chunk = add(Chunk(), "a")
    chunk.flush()
    data = add(chunk, "a", "b").finish()
    verdicts = fold_all([data[:length] for length in range(len(data))], tmp_path)
    assert all(verdict["status"] != "ok" and verdict["message"] for verdict in verdicts)
    assert {tuple(stacks) for stacks in results(tmp_path / "out").values()} == {
        ("main;demo.App.a",), ("main;demo.App.a", "main;demo.App.a;demo.App.b")}


@pytest.mark.full
def test_random_damage_is_survived(tmp_path):
    chance, files = random.Random(1), []
    for _ in range(150):
        files.append(bytearray(recording("async")))
        for _ in range(4):
            files[-1][chance.randrange(4, len(files[-1]))] = chance.choice([0, 1, 127, 128, 255])
    verdicts = fold_all(files, tmp_path)
    assert all(verdict["message"] for verdict in verdicts if verdict["status"] != "ok")


def too_deep():
    chunk = Chunk()
    frame = chunk.encode("jdk.types.StackFrame", stack("a")["frames"][0])
    return add(chunk, stackTrace={"frames": [frame] * 65537}).finish()


def too_heavy():
    chunk = Chunk()
    for _ in range(3):
        add(chunk, "a", event=ALLOCATION, weight=2**63 - 1)
    return chunk.finish()


def holds_itself():
    chunk = Chunk({**TYPES, "Loop": {"next": "Loop"}, "Event": {"loop": "Loop", "who": THREAD, "stackTrace": STACK}})
    chunk.event("Event", loop=b"\1")
    return chunk.finish()


def too_large():
    chunk = Chunk()
    chunk.add(chunk.ids[SAMPLE], bytes(64 << 20))
    return chunk.finish()


@pytest.mark.parametrize("make, message", [
    (too_deep, "limit of 65536 frames"), (too_heavy, "limit of 64 bits"), (holds_itself, "limit of 32 levels"),
    pytest.param(too_large, "limit of 64 MiB", marks=pytest.mark.full),
    (lambda: with_header(whole("a"), 4, ">H", 0), "Oracle's JDK 7 and 8"),
    (lambda: with_header(whole("a"), 16, ">Q", 0), "not stopped or dumped"),
])
def test_refusals(make, message, read):
    done = read(make(), status=1)
    assert message in done.said and "at offset " in done.said


def test_a_stream_is_refused_before_a_huge_chunk_is_held():
    assert "limit of 2 GiB" in run(stdin=with_header(whole("a"), 8, ">Q", 2**40) + bytes(2**21), status=1).said


def test_a_filter_that_cannot_be_answered_is_refused(read):
    assert "of one process" in read(whole("a"), "--only-pid=1", status=1).said
