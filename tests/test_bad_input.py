"""Statuses, messages and limits."""
import bz2
import io
import lzma
import random
import tarfile

import pytest
from program import CORPORA, RELEASE, TINY_CHUNKS, compress, run, sample, weights

MIB = 1 << 20


def test_a_missing_file_is_no_result(tmp_path):
    assert "cannot read 'absent': No such file" in run("absent", status=1, cwd=tmp_path).said
    assert "Is a directory" in run(tmp_path, status=1).said


def test_the_other_inputs_still_count(tmp_path):
    done = run(tmp_path / "absent", "-", stdin=sample("f"), status=3)
    assert done.stdout == b"app;f 1\n"
    assert "the result lacks 1 of 2 inputs" in done.said
    assert run("--strict", tmp_path / "absent", "-", stdin=sample("f"), status=1).stdout == b""


def test_noise_is_refused():
    assert "no profile" in run(stdin="Dear diary,\nnothing happened.\n", status=1).said
    assert "iconv" in run(stdin=sample("f").encode("utf-16-le"), status=1).said
    for seed in range(12):
        assert "no profile" in run(stdin=random.Random(seed).randbytes(2 * MIB), status=1).said
    assert "not perf script text" in run("--input-format=perf", stdin="Dear diary,\n", status=1).said


def test_the_counts_of_dtrace_are_no_addresses():
    stacks = f"{'':14}unix`idle+0x10\n{12:17}\n\n{'':14}unix`spin+0x1\n{30:17}\n"
    assert run(stdin=stacks).stdout == b"unix`idle 12\nunix`spin 30\n"
    assert run(stdin=f"$ perf script -F ip\n{401136:17}\n").stdout.endswith(b" 1\n")


def tar_of(data):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("capture"), io.BytesIO(data))
    return packed.getvalue()


@pytest.mark.parametrize("pack, command", [(lzma.compress, "xz -dc"), (bz2.compress, "bzip2 -dc"),
                                           (tar_of, "tar -xOf")])
def test_other_packings_get_their_command(pack, command, tmp_path):
    (tmp_path / "it's").write_bytes(pack(sample("f").encode()))
    assert f"{command} 'it'\\''s' | foldstack" in run("it's", status=1, cwd=tmp_path).said


def test_an_empty_result_says_why():
    assert "is empty" in run().said
    assert "is empty" in run(stdin="\n \n").said
    assert "holds no samples" in run(stdin="# ========\n# hostname : a\n# ========\n#\n").said


@pytest.mark.parametrize("chunks", [[], TINY_CHUNKS])
def test_warnings_have_file_and_line_and_then_a_count(chunks):
    text = (sample("f") + "this is not \x1b[1mperf's\n") * 8
    done = run(*chunks, stdin=text)
    assert done.stdout == b"app;f 8\n"
    assert done.said.splitlines() == [
        *(f"foldstack: warning: standard input:{line}: line not understood: 'this is not \\x1b[1mperf's'"
          for line in (4, 8, 12, 16, 20)),
        "foldstack: warning: standard input: 3 more lines not understood, 8 in all"]
    assert run("-q", stdin=text).said == ""
    assert "standard input:4" in run("-q", "--strict", stdin=text, status=1).said


@pytest.mark.full
def test_text_that_is_cut_at_any_byte_loses_only_its_last_sample():
    first, last = sample("main", "f"), sample("main", "g", period=7)
    whole_lines = {0: "", len(last.split("\n")[0]): "app 7\n", last.index(")") + 1: "app;g 7\n",
                   last.rindex(")") + 1: "app;main;g 7\n"}
    for length in range(len(last)):
        is_whole = length in whole_lines or last[length - 1] == "\n"
        done = run(stdin=first + last[:length], status=0 if is_whole else 3, binary=RELEASE)
        kept = whole_lines.get(length, whole_lines.get(length - 1)) if is_whole else ""
        assert weights(done.stdout) == weights("app;main;f 1\n" + kept)
        assert is_whole or "half a line" in done.said


def test_a_cut_payload_is_no_sample():
    assert run(stdin=sample("f") + "app    12 [000] 2.000000: cycles: fd: 0x", status=3).stdout == b"app;f 1\n"


@pytest.mark.parametrize("noise", ["me@box:~$ exit", "```", "Connection to the host is closed."])
def test_noise_at_the_very_end_is_no_loss(noise):
    assert "line not understood" in run(stdin=sample("f") + noise).said


@pytest.mark.full
def test_a_one_line_sample_that_is_cut_is_dropped():
    lines = (CORPORA / "c-flat.txt").read_bytes().splitlines(keepends=True)
    want = run(stdin=lines[0]).stdout
    for length in range(len(lines[1]) - len(lines[1].lstrip()) + 1, len(lines[1]) - 1):
        assert run(stdin=lines[0] + lines[1][:length], status=3, binary=RELEASE).stdout == want


@pytest.mark.parametrize("tool", ["zstd", "gzip"])
@pytest.mark.parametrize("damage", [lambda data: data[:len(data) // 2], lambda data: data[:-2],
                                    lambda data: data[:-4] + b"oops", lambda data: data + b"more"])
def test_a_broken_stream_gives_its_whole_samples(tool, damage):
    count = 30000
    packed = damage(compress(tool, "".join(sample("main", f"f{i}", "leaf") for i in range(count)).encode()))
    done = run(stdin=packed, status=3)
    got = weights(done.stdout)
    assert len(got) > count // 3
    assert got == {f"app;main;f{i};leaf": 1 for i in range(len(got))}
    assert "only the whole samples of the first" in done.said
    assert run("-j3", "--chunk-size=3000", stdin=packed, status=3).stdout == done.stdout


def test_a_stream_that_breaks_before_its_first_byte_is_no_result():
    assert "cut short" in run(stdin=compress("zstd", sample("f").encode())[:12], status=1).said


@pytest.mark.full
def test_limits_are_exact():
    overhead = len(sample("f").split("\n")[1]) - 1
    assert len(run(stdin=sample("f" * (16 * MIB - overhead)), binary=RELEASE).stdout) > 15 * MIB
    run(stdin=sample("f" * (16 * MIB - overhead + 1)), status=1, binary=RELEASE)
    assert run(stdin=sample(*["f"] * 65536)).stdout.count(b";") == 65536
    run(stdin=sample(*["f"] * 65537), status=1)
    run(stdin=sample("->".join(["f"] * 65537)), status=1)


@pytest.mark.parametrize("chunks", [[], TINY_CHUNKS])
def test_a_sum_of_weights_fits_64_bits(chunks):
    most = sample("f", period=2**63) + sample("f", period=2**63 - 1)
    assert run(*chunks, stdin=most).stdout == b"app;f %d\n" % (2**64 - 1)
    assert "64 bits" in run(*chunks, stdin=most + sample("g"), status=1).said
    assert ":1: period passes" in run(*chunks, stdin=sample("f", period=2**64), status=1).said


def test_nothing_of_a_refused_input_counts(tmp_path):
    (tmp_path / "bad").write_text(sample("bad", event="other") * 50 + sample(*["f"] * 65537))
    assert run(*TINY_CHUNKS, tmp_path / "bad", "-", stdin=sample("f"), status=3).stdout == b"app;f 1\n"
