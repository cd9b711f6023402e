"""A thread dump that has passed through a log folds as the dump itself does."""
import itertools
import json

import pytest
from program import CORPORA, fold, run, weights
from test_thread_dumps import DUMP, thread


def clock(index):
    return f"10:{index // 60 % 60:02}:{index % 60:02}.{index * 7919 % 10 ** (1 + index % 6)}"


def in_two_cri_pieces(index, line):
    start = f"2026-03-01T{clock(index)}Z stdout"
    return f"{start} P {line[:9]}\n{start} F {line[9:]}"


def docker(index, text, stream="stdout"):
    return json.dumps({"log": text, "stream": stream, "time": f"2026-03-01T{clock(index)}Z"}, separators=(",", ":"))


LOGS = {
    "service wrapper": lambda i, line: f"INFO   | jvm 1    | 2026/03/01 {clock(i)[:8]} | {line}",
    "compose": lambda i, line: f"web-1  | {line}",
    "kubectl --prefix": lambda i, line: f"[pod/web-5d8f7/app] {line}",
    "time alone": lambda i, line: f"2026-03-01T{clock(i)}Z {line}",
    "epoch": lambda i, line: f"{1772359200000 + i},{line}",
    "uptime": lambda i, line: f"[{i * 3.7:12.6f}] java[812]: {line}",
    "journal": lambda i, line: f"Mar 01 {clock(i)[:8]} host java[812]: {line.strip()}",
    "syslog": lambda i, line: f"Mar  1 {clock(i)[:8]} host app: " + line.replace("\t", "#011"),
    "logger": lambda i, line: f"{clock(i)} INFO  [stdout] (Thread-3) {line}",
    "logcat": lambda i, line: f"03-01 {clock(i)}  812  830 I art     : {line}",
    "platform": lambda i, line: f"2026-03-01T{clock(i)}+0000 [APP/PROC/WEB/0] OUT {line}",
    "colours": lambda i, line: f"\x1b[36mweb_1  |\x1b[0m {line}",
    "grep -n": lambda i, line: f"out.log:{i + 1}:{line}",
    "cat -n": lambda i, line: f"{i + 1:6}\t{line}",
    "quoted in a mail": lambda i, line: f"> {line}",
    "quoted field": lambda i, line: f'{clock(i)} unit="web app" {line}',
    "quoted name": lambda i, line: f'{clock(i)} "web" {line}',
    "CRI": lambda i, line: f"2026-03-01T{clock(i)}Z stdout F {line}",
    "CRI in pieces": in_two_cri_pieces,
    "Docker": lambda i, line: docker(i, line + "\n"),
    "Docker in pieces": lambda i, line: docker(i, line[:9]) + "\n" + docker(i, line[9:] + "\n"),
    "JSON": lambda i, line: json.dumps({"@timestamp": clock(i), "level": "INFO", "message": line}),
    "logfmt": lambda i, line: f"time={clock(i)} level=info msg={json.dumps(line)}",
}


def logged(text, form):
    return "".join(LOGS[form](index, line) + "\n" for index, line in enumerate(text.splitlines()))


@pytest.mark.parametrize("form", LOGS)
def test_a_log_changes_no_stack(form):
    text = DUMP + (CORPORA / "jstack-21.txt").read_text()
    if form == "quoted name":
        text = text.replace('"two\nlines"', '"one line"')
    want = run("--states=all", stdin=text).stdout.decode()
    assert want and fold(logged(text, form), "--states=all") == want


def test_a_name_of_two_lines_behind_a_quoted_prefix_gets_a_warning():
    """Its second line, `"web" lines" #20`, could as well be a whole header."""
    text = (CORPORA / "jstack-21.txt").read_text()
    done = run("--states=all", stdin=logged(text, "quoted name"))
    assert "a frame belongs to no thread" in done.said
    assert done.stdout.splitlines() == [line for line in run("--states=all", stdin=text).stdout.splitlines()
                                        if not line.startswith(b"two")]


def test_a_whole_dump_in_one_message():
    assert fold(json.dumps({"message": DUMP}) + "\n") == fold(DUMP)


def test_dumps_of_two_writers_may_alternate_line_by_line():
    dumps = {"web-1": thread("a", "RUNNABLE", "A.f", "A.g") * 2, "web-2": thread("b", "RUNNABLE", "B.f") * 3}
    lines = [[f"{name} | {line}\n" for line in text.splitlines()] for name, text in dumps.items()]
    text = "".join(itertools.chain(*itertools.zip_longest(*lines, fillvalue="")))
    assert weights(fold(text)) == {"a;A.f;A.g": 2, "b;B.f": 3}


def test_an_exception_on_the_other_stream_adds_no_frames():
    lines = [docker(0, line + "\n") for line in thread("a", "RUNNABLE", "A.f", "A.g").splitlines()]
    lines[3:3] = [docker(0, line, "stderr") for line in ("java.io.IOException: x\n", "\tat Not.counted(Not.java:1)\n")]
    done = run(stdin="\n".join(lines) + "\n")
    assert done.stdout == b"a;A.f;A.g 1\n"
    assert ":5: a frame belongs to no thread" in done.said


def test_a_dump_far_below_lines_that_end_in_numbers():
    log = "".join(f"2026-03-01 {clock(index)} INFO requests served {index}\n" for index in range(30000))
    assert run(stdin=log + logged(DUMP, "time alone")).stdout.decode() == fold(DUMP)


@pytest.mark.parametrize("form", ["compose", "CRI", "Docker"])
def test_a_thread_is_dropped_if_the_log_is_cut_within_it(form):
    text = logged(thread("a", "RUNNABLE", "A.f") + thread("b", "RUNNABLE", "A.root", "A.g"), form)
    assert run(stdin=text[:text.index("A.root") + 3], status=3).stdout == b"a;A.f 1\n"
