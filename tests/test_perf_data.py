"""perf.data. The recordings are of one static program, which lies beside them, so no other file is needed."""
import gzip
import json
import os
import random
import resource
import shutil
import signal
import struct
import subprocess

import pytest
from archives import results
from program import CORPORA, ENVIRONMENT, SANITIZED, TINY_CHUNKS, run, weights
from recordings import KERNEL, USER, hit, mapping, piped_recording

FOLDER = CORPORA / "perf-data"
FILES = [f"--symfs={FOLDER}/root", f"--buildid-dir={FOLDER}/none"]
PLAIN = FOLDER / "plain.data"


def text_of(name):
    return gzip.decompress((FOLDER / f"{name}.txt.gz").read_bytes())


@pytest.mark.parametrize("options", [["--all-events", "--tid"], ["--time=+0.0025,", "--no-comm", "--weight=samples"]])
@pytest.mark.parametrize("name", ["plain", "flat", "compressed", "piped", "group", "threads"])
def test_a_recording_folds_as_its_text_does(name, options):
    want = run(*options, stdin=text_of(name)).stdout
    path = FOLDER / f"{name}.data"
    assert b"spin" in want
    assert run(*options, *FILES, "--strict", path).stdout == want
    if path.is_file():
        assert run(*options, *FILES, *TINY_CHUNKS, stdin=gzip.compress(path.read_bytes())).stdout == want


def test_copied_stacks_unwind_to_what_frame_pointers_give():
    unwound = weights(run(*FILES, "--strict", FOLDER / "dwarf.data").stdout)
    assert unwound.keys() == weights(run(*FILES, PLAIN).stdout).keys()


def test_a_recording_that_has_lost_its_end_is_still_unwound():
    whole = (FOLDER / "dwarf.data").read_bytes()
    end_of_records = sum(struct.unpack_from("<2Q", whole, 40))
    assert run(*FILES, stdin=whole[:end_of_records], status=3).stdout == run(*FILES, stdin=whole).stdout


def test_the_other_commands(tmp_path):
    for command in (["report", "-s", "pid,cpu,dso,symbol,srcline", "--children"], ["runs", "--format=folded"],
                    ["--srcline", "--inline"]):
        assert run(*command, *FILES, PLAIN).stdout == run(*command, *FILES, stdin=text_of("plain")).stdout != b""
    assert b"forks.c:" in run("--srcline", *FILES, PLAIN).stdout
    assert run(stdin=run("runs", "--format=perf", *FILES, PLAIN).stdout).stdout == run(
        "runs", "--format=folded", *FILES, PLAIN).stdout
    run("batch", PLAIN, FOLDER / "threads.data", *FILES, "-o", tmp_path)
    both = run(stdin=text_of("plain") + text_of("threads")).stdout
    assert results(tmp_path) == {"cpu-clock%3Au.folded": weights(both)}


def test_a_binary_that_is_missing_or_another_build_is_not_used(tmp_path):
    (tmp_path / "srv/demo").mkdir(parents=True)
    whole = (FOLDER / "root/srv/demo/forks").read_bytes()
    place = whole.index(b"GNU\0", whole.index(b"\x14\0\0\0\x03\0\0\0GNU")) + 4
    total = sum(weights(run(stdin=text_of("plain")).stdout).values())
    for is_there in (False, True):
        if is_there:
            (tmp_path / "srv/demo/forks").write_bytes(whole[:place] + b"other" + whole[place + 5:])
        done = run("--srcline", "--no-comm", f"--symfs={tmp_path}", FILES[1], PLAIN)
        assert sum(weights(done.stdout).values()) == total
        assert {frame for stack in weights(done.stdout) for frame in stack.split(";")} == {"[forks]"}
        assert "/srv/demo/forks; bring it with perf archive" in done.said


def test_a_killed_or_cut_recording_gives_what_is_whole():
    data = PLAIN.read_bytes()
    start, size = struct.unpack_from("<QQ", data, 40)
    whole = weights(run(*FILES, PLAIN).stdout)
    killed = run(*FILES, stdin=data[:48] + bytes(8) + data[56:start + size], status=3)
    assert weights(killed.stdout) == whole
    assert "did not finish" in killed.said
    part = weights(run(*FILES, stdin=data[:start + size * 3 // 4], status=3).stdout)
    assert part and part < whole
    assert "header" in run(stdin=data[:60], status=1).said


@pytest.mark.parametrize("name", ["plain", "compressed", "piped", "dwarf", "group"])
@pytest.mark.full
def test_damage_is_no_crash(name):
    data, chance = (FOLDER / f"{name}.data").read_bytes(), random.Random(1)
    for _ in range(40):
        damaged = bytearray(data)
        for _ in range(chance.choice([1, 5, 50])):
            damaged[chance.randrange(8, chance.choice([1500, len(data)]))] = chance.choice([0, 1, 9, 128, 255])
        run(*FILES, stdin=bytes(damaged), status=(0, 1, 3))


def test_a_cut_recording_keeps_its_event_s_name():
    assert "left out" not in run(*FILES, "-", PLAIN, stdin=PLAIN.read_bytes()[:3000], status=3).said


@pytest.mark.parametrize("name", ["plain", "piped"])
def test_joined_recordings_are_a_loss(name):
    assert "is joined" in run(*FILES, stdin=(FOLDER / f"{name}.data").read_bytes() * 2, status=3).said


def test_with_no_build_id_a_binary_younger_than_the_recording_is_not_used(tmp_path):
    shutil.copy(FOLDER / "root/srv/demo/forks", tmp_path / "f")
    recording = tmp_path / "piped.data"
    recording.write_bytes((FOLDER / "piped.data").read_bytes().replace(b"/srv/demo/forks", b"./////////////f"))
    assert b"spin" in run(recording, cwd=tmp_path).stdout
    os.utime(recording, (1, 1))
    assert b"spin" not in run(recording, cwd=tmp_path).stdout


def test_a_batch_counts_a_threads_folder_once_and_notices_a_change_in_it(tmp_path):
    shutil.copytree(FOLDER / "threads.data", tmp_path / "in/t")
    want = {"cpu-clock%3Au.folded": weights(run(stdin=text_of("threads")).stdout)}
    for operands in (["in", "./in/t"], ["--files-from=-"]):
        run("batch", *operands, *FILES, "-o", "out", stdin="in/t\n./in/t\nin/t/data\n", cwd=tmp_path)
        assert results(tmp_path / "out") == want
    for part in tmp_path.glob("in/t/data.*"):
        part.write_bytes(b"")
    run("batch", "in", *FILES, "-o", "out", cwd=tmp_path)
    assert results(tmp_path / "out") == {}


def test_names_from_kallsyms_and_a_jit_s_map(tmp_path):
    """The kernel has moved since the copy of its symbols, its module has not, and neither file has a last line end."""
    text, module = 0xffffffff81000000, 0xffffffffc0000000
    (tmp_path / "kallsyms").write_text(f"{text - 0x200000:x} T _text\n{text - 0x1fff00:x} T schedule\n"
                                       f"{text - 0x1ffe00:x} t idle\n{module:x} t xfs_read\t[xfs]")
    (tmp_path / "tmp").mkdir()
    (tmp_path / "tmp/perf-7.map").write_text("5000 100 JS:*parse a.js:3\n5100 20 Builtin:Call")
    recording = piped_recording([
        mapping(KERNEL, text, 1 << 20, b"[kernel.kallsyms]_text", text), mapping(KERNEL, module, 4096, b"[xfs]"),
        mapping(USER, 0x5000, 4096, b"//anon"), hit(KERNEL, text + 0x1ff), hit(KERNEL, text + 0x200),
        hit(KERNEL, module + 8), hit(USER, 0x50ff), hit(USER, 0x5100), hit(USER, 0x5120)])
    done = run("--no-comm", "--all", "--symfs=.", "--kallsyms=kallsyms", FILES[1], stdin=recording, cwd=tmp_path)
    assert list(weights(done.stdout)) == ["Builtin:Call_[j]", "JS:*parse a.js:3_[j]", "[perf-7.map]_[j]", "idle_[k]",
                                          "schedule_[k]", "xfs_read_[k]"]


def test_a_path_may_hold_a_parenthesis():
    recording = piped_recording([mapping(USER, 0x5000, 4096, b"/a (b/f (ks"), hit(USER, 0x5010)])
    assert run("--no-comm", FILES[1], stdin=recording).stdout == b"[f (ks] 1\n"
    assert b",f (ks,[unknown]\n" in run("report", "--format=csv", FILES[1], stdin=recording).stdout


def test_a_process_may_map_more_files_than_can_be_open(tmp_path):
    """As a JIT's does after perf inject. Each file has one sample, taken as soon as it is mapped."""
    count, binary = 300, FOLDER / "root/srv/demo/forks"
    symbols = subprocess.check_output(["nm", binary], text=True).splitlines()
    offset = next(int(line.split()[0], 16) for line in symbols if line.endswith(" spin")) - 0x400000
    records = []
    for number in range(count):
        (tmp_path / f"{number}.so").symlink_to(binary)
        start = (number + 1) << 20
        records += [mapping(USER, start, 1 << 20, b"/%d.so" % number), hit(USER, start + offset)]
    recording = piped_recording(records)
    done = run("--no-comm", f"--symfs={tmp_path}", FILES[1], stdin=recording,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert done.stdout == b"spin %d\n" % count
    assert f".so and {count - 8} more; bring it" in run(FILES[1], stdin=recording).said


def test_what_cannot_be_decoded_is_named():
    piped = (FOLDER / "piped.data").read_bytes()
    assert "Intel PT" in run(*FILES, stdin=piped + struct.pack("<IHHQ", 71, 0, 16, 0), status=1).said
    assert "big-endian" in run(stdin=b"2ELIFREP" + bytes(200), status=1).said
    done = run(*FILES, stdin=piped + struct.pack("<IHHQ", 13, 0, 16, 77) + struct.pack("<IHH", 999, 0, 8))
    assert "the kernel lost 77 samples" in done.said


def test_a_live_report_draws_while_the_pipe_is_open_and_ends_on_ctrl_c():
    with subprocess.Popen([SANITIZED, "report", "--live", "-ssymbol", *FILES], stdin=subprocess.PIPE, env=ENVIRONMENT,
                          stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write((FOLDER / "piped.data").read_bytes() + struct.pack("<IHH", 68, 0, 8) * 2)
        while b"spin" not in os.read(process.stdout.fileno(), 1 << 16):
            assert process.poll() is None
        process.send_signal(signal.SIGINT)
        assert process.stdout.read().endswith(run("report", "-ssymbol", *FILES, FOLDER / "piped.data").stdout)
        assert process.wait() == 0


def test_a_live_report_ends_as_an_ordinary_one():
    command = ["report", "--format=json", *FILES, FOLDER / "piped.data"]
    assert json.loads(run(*command, "--live").stdout) == json.loads(run(*command).stdout)
