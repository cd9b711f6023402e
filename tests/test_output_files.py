"""-o: a file appears whole or not at all."""
import os
import resource
import signal
import subprocess
import time

import pytest
from program import RELEASE, SANITIZED, compress, run, sample

MANY = "".join(sample(f"function{i}" * 5) for i in range(20000))


@pytest.fixture
def older(tmp_path):
    """A file that must be as it was, and alone in its folder, after the test."""
    path = tmp_path / "out.folded"
    path.write_text("older 1\n")
    yield path
    assert path.read_text() == "older 1\n"
    assert os.listdir(tmp_path) == [path.name]


@pytest.mark.parametrize("suffix, tool", [(".zst", "zstd"), (".gz", "gzip")])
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
    done = subprocess.run(f"{RELEASE} | head -n 1", shell=True, input=MANY.encode(), capture_output=True)
    assert (done.stdout.count(b"\n"), done.stderr) == (1, b"")
