"""-o: a file appears whole or not at all."""
import contextlib
import os
import pty
import resource
import shutil
import signal
import subprocess
import time

import pytest
from program import CORPORA, SANITIZED, compress, run, sample

MANY = "".join(sample(f"function{i}" * 5) for i in range(20000))


@pytest.fixture
def older(tmp_path):
    """A file that must be as it was, and alone in its folder, after the test."""
    path = tmp_path / "out.folded"
    path.write_text("older 1\n")
    yield path
    assert path.read_text() == "older 1\n"
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("suffix, tool", [pytest.param(".zst", "zstd", marks=pytest.mark.full), (".gz", "gzip")])
@pytest.mark.parametrize("text", ["", MANY], ids=["empty", "large"])
def test_the_suffix_picks_the_compression(suffix, tool, text, tmp_path):
    path = tmp_path / f"out.folded{suffix}"
    assert run("-o", path, stdin=text).stdout == b""
    assert compress(tool, path.read_bytes(), "-d") == run(stdin=text).stdout


def test_an_older_file_survives_bad_input(older):
    run("-o", older, stdin="noise\n", status=1)


def test_an_older_file_survives_a_full_disk(older):
    done = run("-o", older, stdin=MANY, status=1,
               preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)))
    assert f"cannot write '{older}': File too large" in done.said


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1, signal.SIGALRM, signal.SIGRTMIN])
def test_an_older_file_survives_a_signal(older, number):
    with subprocess.Popen([SANITIZED, "-o", older], stdin=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        while len(os.listdir(older.parent)) < 2 and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert process.wait() == -number


def test_messages_stay_out_of_the_result_when_standard_error_is_closed(tmp_path):
    run("-o", tmp_path / "out", stdin=sample("f") + "noise\n", preexec_fn=lambda: os.close(2))
    assert (tmp_path / "out").read_text() == "app;f 1\n"


def test_a_full_device_is_an_error():
    with open("/dev/full", "wb") as full:
        assert "No space left" in run(stdin=sample("f"), stdout=full, status=1).said


def test_a_link_and_the_mode_stay(tmp_path):
    (tmp_path / "real").touch(mode=0o640)
    (tmp_path / "link").symlink_to("real")
    run("-o", tmp_path / "link", stdin=sample("f"))
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "app;f 1\n"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o640


def test_dev_stdout_is_written_in_place(tmp_path):
    (tmp_path / "log").write_text("before\n")
    with open(tmp_path / "log", "ab") as log:
        run("-o", "/dev/stdout", stdin=sample("f"), stdout=log)
    assert (tmp_path / "log").read_text() == "before\napp;f 1\n"


def test_a_closed_pipe_ends_it_quietly():
    done = subprocess.run(f"{SANITIZED} | head -n 1", shell=True, input=MANY.encode(), capture_output=True)
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")


@pytest.mark.parametrize("words", [
    ["in", "-o", "in"], ["in", "-o", "./in"], ["in", "-o", "link"], ["link", "-o", "in"], ["in", "-o", "hard"],
    ["other", "in", "-o", "in"], ["-o", "in"], ["in", "--runs", "in"], ["other", "--kallsyms", "in", "-o", "in"],
    ["report", "in", "-o", "in"], ["runs", "in", "-o", "in"], ["flamegraph", "in", "-o", "in"],
    ["diff", "other", "in", "-o", "in"], ["diff", "in", "other", "-o", "in"],
], ids=" ".join)
def test_an_output_that_is_an_input_is_refused(words, tmp_path):
    for name in "in", "other":
        (tmp_path / name).write_text(sample("f"))
    (tmp_path / "link").symlink_to("in")
    os.link(tmp_path / "in", tmp_path / "hard")
    with open(tmp_path / "in") as text:
        done = subprocess.run([SANITIZED, *words], stdin=text, capture_output=True, cwd=tmp_path)
    assert done.returncode == 2 and b"would destroy the input" in done.stderr
    assert (tmp_path / "in").read_text() == sample("f")
    assert len(os.listdir(tmp_path)) == 4


@pytest.mark.parametrize("source, output", [("", "data"), ("", "data.1"), ("data", "data.1")])
def test_no_part_of_a_recording_folder_is_replaced(source, output, tmp_path):
    folder = shutil.copytree(CORPORA / "perf-data/threads.data", tmp_path / "threads.data")
    assert "would destroy the input" in run(folder / source, "-o", folder / output, status=2).said


def test_a_result_is_not_appended_to_its_capture(tmp_path):
    (tmp_path / "in").write_text(sample("f"))
    with open(tmp_path / "in", "ab") as same:
        run(tmp_path / "in", stdout=same, status=2)


def test_folded_text_merges_in_place(tmp_path):
    total = tmp_path / "all.folded"
    total.touch()
    for count in 1, 2:
        run(total, "-", "-o", total, stdin=sample("f"))
        assert total.read_text() == f"app;f {count}\n"
    run(total, "--format=svg", "-o", total, status=2)
    total.write_text("app;f 2\napp;g 1\napp;cut")
    assert "not read whole" in run(total, "-", "-o", total, stdin=sample("f"), status=1).said
    assert total.read_text().endswith("cut")


def test_stacks_and_runs_do_not_share_a_file_under_two_names(tmp_path):
    assert "a file each" in run("-o", "out", "--runs", "./out", cwd=tmp_path, stdin=sample("f"), status=2).said


@pytest.mark.parametrize("words", [[], ["--time-order"], ["runs", "--format=perf", "--min-samples=1", "--interval=1"],
                                   ["--format=speedscope"], ["flamegraph"]], ids=" ".join)
def test_control_bytes_do_not_reach_a_terminal(words, tmp_path):
    text = sample("a\x1bc\x9bé")
    screen, terminal = pty.openpty()
    with subprocess.Popen([SANITIZED, *words], stdin=subprocess.PIPE, stdout=terminal) as process:
        os.close(terminal)
        process.stdin.write(text.encode())
        process.stdin.close()
        shown = b""
        with contextlib.suppress(OSError):  # the end of a terminal's output
            while True:
                shown += os.read(screen, 1 << 16)
    assert "c\\xc2\\x9bé".encode() in shown and b"\x1b" not in shown
    assert run(stdin=text).stdout == "app;a\x1bc\x9bé 1\n".encode()
