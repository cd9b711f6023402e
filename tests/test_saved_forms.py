"""A file as people save it gives the result of the clean one."""
import codecs
import functools
import re

import pytest
from program import CORPORA, ROOT, TINY_CHUNKS, compress, run, weights


def halves(data):
    return data[:len(data) // 2], data[len(data) // 2:]


FORMS = {
    "CR LF": lambda data: data.replace(b"\n", b"\r\n"),
    "CR": lambda data: data.replace(b"\n", b"\r"),
    "UTF-8 mark": lambda data: codecs.BOM_UTF8 + data,
    "UTF-16LE": lambda data: codecs.BOM_UTF16_LE + data.decode().replace("\n", "\r\n").encode("utf-16-le"),
    "UTF-16BE": lambda data: codecs.BOM_UTF16_BE + data.decode().encode("utf-16-be"),
    "trailing spaces": lambda data: data.replace(b"\n", b"  \n"),
    "no trailing spaces": lambda data: re.sub(rb" +\n", b"\n", data),
    "blank lines around": lambda data: b"\n\n" + data + b"\n \n\n",
    "no last line end": lambda data: data.rstrip(b"\n"),
    "tabs as 8 spaces": lambda data: data.expandtabs(8),
    "tabs as 4 spaces": lambda data: data.expandtabs(4),
    "tabs as 1 space": lambda data: data.replace(b"\t", b" "),
    "prompts": lambda data: b"me@box:~$ ./profile.sh\nWarning:\nProcessed 9 events and lost 1 chunks!\n\n" + data
    + b"me@box:~$ ",
    "zstd": lambda data: compress("zstd", data),
    "zstd with a 2 GiB window": lambda data: compress("zstd", data, "--long=31"),
    "zstd after a skippable frame": lambda data: b"\x50\x2a\x4d\x18\x01\0\0\0x" + compress("zstd", data),
    "gzip": lambda data: compress("gzip", data),
    "gzip with padding": lambda data: compress("gzip", data) + bytes(1000),
    "gzip in zstd": lambda data: compress("zstd", compress("gzip", data)),
    "two gzip members": lambda data: b"".join(compress("gzip", half) for half in halves(data)),
    "zstd, then gzip": lambda data: compress("zstd", halves(data)[0]) + compress("gzip", halves(data)[1]),
}
NAMES = [*(CORPORA / name for name in ["c-fp-srcline.txt", "c-flat.txt", "c-fp-minimal.txt", "c-fp-no-header.txt",
                                       "two-events.txt", "jstack-jcmd-17.txt", "jstack-21.json",
                                       "backtrace-gdb.txt", "goroutines-debug2.txt"]),
         ROOT / "tests/cases/stacks-dtrace.txt",
         *sorted((CORPORA / "json").iterdir()),
         ROOT / "tests/cases/lockstat-lock-sections.txt", ROOT / "tests/expected/c-fp.folded"]


@functools.cache
def run_clean(path):
    return run("--srcline", path)


@pytest.mark.parametrize("form", [pytest.param(form, marks=[pytest.mark.full] * ("window" in form)) for form in FORMS])
@pytest.mark.parametrize("path", NAMES, ids=lambda path: path.name)
def test_form(path, form):
    saved = FORMS[form](path.read_bytes())
    clean, done = run_clean(path), run("--srcline", *TINY_CHUNKS, stdin=saved)
    assert done.stdout == clean.stdout
    assert form == "prompts" or done.said == clean.said


@pytest.mark.parametrize("join", [lambda data: data, lambda data: codecs.BOM_UTF8 + data,
                                  lambda data: data.rstrip(b"\n"), lambda data: data.rstrip(b"\n") + b"\n"])
@pytest.mark.parametrize("name", ["c-fp.txt", "c-flat.txt", "tracepoints.txt"])
def test_concatenated_captures_add_up(join, name):
    data = (CORPORA / name).read_bytes()
    once = weights(run(stdin=data).stdout)
    assert weights(run("--strict", stdin=join(data) * 2).stdout) == once + once


@pytest.mark.parametrize("pack", [lambda data: data, lambda data: codecs.BOM_UTF8 + data, FORMS["zstd"], FORMS["gzip"],
                                  FORMS["UTF-16LE"]])
def test_a_file_of_many_chunks(pack, tmp_path):
    data = (CORPORA / "cxx-fp.txt").read_bytes()
    (tmp_path / "capture").write_bytes(pack(data * 150))
    want = {stack: 150 * weight for stack, weight in weights(run(stdin=data).stdout).items()}
    assert weights(run("--strict", tmp_path / "capture").stdout) == want


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_pairs_survive_any_place_and_a_lone_half_is_named(encoding):
    name = "a\U0001f525" * 40000
    assert run(stdin=f"\ufeff{name};f 1\n".encode(encoding)).stdout.decode() == f"{name};f 1\n"
    done = run(stdin="\ufeffa;f 1\nb\ud83d;f 1\n".encode(encoding, "surrogatepass"), status=3)
    assert (done.stdout, "has no partner" in done.said) == (b"a;f 1\n", True)
