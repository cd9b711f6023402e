"""An input is cut at every byte. One batch reads all the pieces, and its ledger has the verdict on each."""
import gzip
import json
import re

import json_files
import pytest
from archives import ledger, results
from program import CORPORA, ROOT, compress, run, sample, weights

RECORDINGS = CORPORA / "perf-data"
TEXT = "".join(sample("main", f"f{number}", period=number + 1) for number in range(6)).encode()
DUMP = {"threadDump": {"threadContainers": [{"threads": [
    {"tid": name, "name": name, "stack": ["A.f(A.java:1)", "A.main(A.java:9)"]} for name in ("1", "2", "3")]}]}}


def fold_prefixes(data, folder, *options):
    """Returns the ledger's line and the stacks for each length."""
    (folder / "in").mkdir()
    for length in range(len(data) + 1):
        (folder / f"in/{length}").write_bytes(data[:length])
    run("batch", folder / "in", "--layout={length}", "--group-by=length", *options, "-o", folder / "out", status=(0, 3))
    lines, stacks = ledger(folder / "out"), [weights("") for _ in range(len(data) + 1)]
    for name, found in results(folder / "out").items():
        stacks[int(re.match(r"length=(\d+)", name)[1])] += found
    verdicts = [lines[str(folder / f"in/{length}")] for length in range(len(data) + 1)]
    assert verdicts[-1]["status"] == "ok" and stacks[-1]
    return verdicts, stacks


def lines_of(path, first, count):
    text = (ROOT / path).read_bytes()
    return b"".join(text[text.rfind(b"\n", 0, text.index(first)) + 1:].splitlines(keepends=True)[:count])


LOCKSTAT = lines_of("tests/cases/lockstat-closing-rule.txt", b"--", 99)


@pytest.mark.parametrize("kind, text", [
    ("perf", lines_of("corpora/c-fp.txt", b"inl", 16)),
    ("perf", lines_of("corpora/c-flat.txt", b"inl", 4)),
    ("perf", lines_of("corpora/c-fp-srcline.txt", b"inl", 20)),
    ("jstack", lines_of("corpora/jstack-11.txt", b'"main"', 22)),
    ("jstack", lines_of("corpora/jcmd-21-dump-to-file.txt", b"#1", 14)),
    ("lockstat", LOCKSTAT),
    ("lockstat", re.sub(rb"(_[a-z]+)\n", rb"\1+0x1c\n", LOCKSTAT)),
], ids=["perf", "one-line", "source lines", "jstack", "dump_to_file", "lockstat", "lockstat with offsets"])
@pytest.mark.full
def test_text_cut_within_a_line_has_no_stack_that_whole_lines_lack(kind, text, tmp_path):
    verdicts, stacks = fold_prefixes(text, tmp_path, "--states=all", f"--input-format={kind}")
    ends = [0, *(match.end() for match in re.finditer(b"\n", text))]
    # Only a whole header and a whole frame show which fields perf was asked to print.
    for start, end in zip(ends[2:], ends[3:]):
        for length in range(start + 1, end):
            if verdicts[length]["status"] == "partial":
                assert "half a line" in verdicts[length]["message"]
                assert stacks[length] <= stacks[-1], text[:length]
            elif "may be cut short" in verdicts[length]["message"]:
                assert b"+0x" not in text or b"%" in text[start:length], text[:length]
            elif verdicts[length]["status"] == "ok":
                assert stacks[length] in (stacks[start], stacks[end]), text[:length]


@pytest.mark.parametrize("kind, text", [
    ("stacks", lines_of("tests/cases/stacks-dtrace.txt", b"zfs", 14)),
    ("stacks", b"@[\n    f+1\n, app]: 12\n@[\n    g+2\n    f+1\n, app]: 34\n"),
    ("stacks", lines_of("tests/cases/stacks-bcc-profile.txt", b"--", 13)),
    ("backtrace", lines_of("corpora/backtrace-gdb.txt", b"Thread 1 ", 4)),
    ("backtrace", lines_of("corpora/backtrace-eu-stack.txt", b"TID", 11)),
    ("goroutines", lines_of("corpora/goroutines-panic.txt", b"goroutine", 7)),
    ("goroutines", lines_of("corpora/goroutines-debug1.txt", b"3 @", 6)),
    ("jstack", lines_of("tests/cases/javacore.txt", b"TITLE", 20)),
], ids=["DTrace", "bpftrace", "bcc", "gdb", "eu-stack", "panic", "debug=1", "javacore"])
@pytest.mark.full
def test_a_cut_name_or_count_never_counts_unannounced(kind, text, tmp_path):
    verdicts, stacks = fold_prefixes(text, tmp_path, f"--input-format={kind}")
    ends = [0, *(match.end() for match in re.finditer(b"\n", text))]
    for start, end in zip(ends[2:], ends[3:]):
        for length in range(start + 1, end):
            if "may be cut short" not in verdicts[length]["message"] and verdicts[length]["status"] == "ok":
                assert stacks[length] in (stacks[start], stacks[end]), text[:length]


def test_folded_text_cut_in_a_stack_loses_that_line(tmp_path):
    text = b"main;read 7\nmain;parse;lex 3\nmain;write 5\n"
    verdicts, stacks = fold_prefixes(text, tmp_path)
    for length in range(text.index(b"\n"), len(text)):
        is_whole = text[:length].rstrip(b"\n")[-1:].isdigit()
        assert verdicts[length]["status"] == ("ok" if is_whole else "partial")
        assert stacks[length] == weights(text[:text.rfind(b"\n", 0, length + is_whole) + 1])


@pytest.mark.parametrize("data", [
    gzip.compress(TEXT), compress("zstd", TEXT), json.dumps(DUMP, indent=1).encode(),
    (RECORDINGS / "plain.data").read_bytes(), (RECORDINGS / "compressed.data").read_bytes(),
], ids=["gzip", "zstd", "JSON dump", "perf.data", "compressed perf.data"])
@pytest.mark.full
def test_a_form_with_an_end_never_passes_for_whole(data, tmp_path):
    verdicts, stacks = fold_prefixes(data, tmp_path, f"--symfs={RECORDINGS}/root", f"--buildid-dir={tmp_path}")
    for length in range(len(data)):
        assert verdicts[length]["status"] != "ok" and verdicts[length]["message"], length
        assert stacks[length] <= stacks[-1], length
    assert verdicts[-2]["samples"] >= verdicts[-1]["samples"] - 1


@pytest.mark.full
def test_a_piped_recording_passes_for_whole_only_between_records(tmp_path):
    data = (RECORDINGS / "piped.data").read_bytes()
    verdicts, stacks = fold_prefixes(data, tmp_path, f"--symfs={RECORDINGS}/root", f"--buildid-dir={tmp_path}")
    ends = [16]
    while ends[-1] < len(data):
        ends.append(ends[-1] + int.from_bytes(data[ends[-1] + 6:ends[-1] + 8], "little"))
    assert [length for length, verdict in enumerate(verdicts) if verdict["status"] == "ok"] == ends
    assert all(found <= stacks[-1] for found in stacks)


@pytest.mark.parametrize("document, options", [
    (json_files.cpuprofile(), []), (json_files.cpuprofile(), ["--weight=time"]),
    (json_files.speedscope(json_files.sampled()), []), (json_files.speedscope(json_files.evented()), []),
    (json_files.spring(), ["--states=all"]),
], ids=["cpuprofile", "cpuprofile by time", "sampled", "evented", "Spring Boot"])
@pytest.mark.parametrize("sort_keys", [False, True])
@pytest.mark.full
def test_cut_json_never_passes_for_whole(document, options, sort_keys, tmp_path):
    data = json_files.text(document, sort_keys=sort_keys)
    verdicts, stacks = fold_prefixes(data, tmp_path, *options)
    for length in range(len(data)):
        assert verdicts[length]["status"] != "ok" and verdicts[length]["message"], length
        assert stacks[length] <= stacks[length + 1], length
    assert verdicts[-2]["status"] == "partial" and stacks[-2]
