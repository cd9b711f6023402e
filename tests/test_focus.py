"""A function's callers and callees, and its source."""
import csv
import io
import json
import os

import pytest
from pictures import frames_of
from program import CORPORA, TINY_CHUNKS, run, sample

RECURSIVE = "main;walk;walk;walk;read 6\nmain;walk;visit;walk 3\nmain;read 1\n"
CODE = "#include <a.h>\n\nint f(void)\n{\n}\n\nint work(int n)\n{\n\tn++;\n\tn = \x1b[2J;\n\treturn n;\n}\nint end;\n"


def focus(*arguments, **options):
    return json.loads(run("report", "--format=json", *TINY_CHUNKS, *arguments, **options).stdout)["functions"]


def pairs(rows):
    return [(row["function"], row["weight"]) for row in rows]


def with_lines(*frames, period=1):
    """Each frame is a function with its FILE:LINE."""
    lines = [f"\t{0x1000 + index:16x} {name}+0x1 (/bin/gone)\n  {line}\n" for index, (name, line) in enumerate(frames)]
    return sample(period=period)[:-1] + "".join(reversed(lines)) + "\n"


def test_recursion_counts_once_in_the_total_and_once_for_each_neighbour():
    walk, = focus("--focus=^walk$", stdin=RECURSIVE)
    assert (walk["weight"], walk["self"], walk["percent"]) == (9, 3, 90)
    assert pairs(walk["callers"]) == [("main", 9), ("walk", 6), ("visit", 3)]
    assert pairs(walk["callees"]) == [("read", 6), ("walk", 6), ("visit", 3)]
    assert walk["callers"][0]["share"] == 100


def test_limits_apply_to_each_list():
    walk, = focus("--focus=walk|read", "--limit=1", stdin=RECURSIVE)
    assert (pairs(walk["callers"]), pairs(walk["callees"])) == ([("main", 9)], [("read", 6)])
    assert pairs(focus("--focus=.", "--percent-limit=80", stdin=RECURSIVE)) == [("main", 10), ("walk", 9)]


def test_a_thread_is_no_caller_and_unknown_code_goes_by_its_module():
    text = sample("[unknown] (/lib/a.so)", "app(int)+0x1 (/bin/app)") + sample("[unknown] (/lib/b.so)", "g")
    function, = focus("--focus=^app$", stdin=text)
    assert (function["function"], pairs(function["callers"])) == ("app(int)", [("[a.so]", 1)])
    assert focus("--focus=a.so", stdin=text)[0]["callers"] == []


def test_csv_keeps_names_as_text():
    rows = list(csv.reader(io.StringIO(run("report", "--focus=b", "--format=csv", stdin="=a,1;b 2\n").stdout.decode())))
    assert rows[0][-3:] == ["focus", "role", "function"] and rows[3][-3:] == ["b", "caller", "'=a,1"]


@pytest.mark.parametrize("arguments, source, status, message", [
    ("--focus=nothing", "c-fp.txt", 0, "--inline adds those that were inlined"),
    ("--focus=leaf", "c-flat.txt", 1, "perf record -g"),
    ("--source=leaf", "../tests/expected/c-fp.folded", 1, "build with -g"),
    ("--source=leaf", "c-fp-srcline.txt", 0, "--source-dir"),
    ("--source=leaf --source-dir=nowhere", "c-fp-srcline.txt", 1, "cannot read 'nowhere'"),
    ("--source=a --focus=b", "c-fp.txt", 2, "one at a time"),
    ("--focus=a -s dso", "c-fp.txt", 2, "sums by function"),
    ("--source-dir=.", "c-fp.txt", 2, "needs --source"),
])
def test_what_cannot_be_answered_is_explained(arguments, source, status, message):
    assert message in run("report", *arguments.split(), CORPORA / source, status=status).said


def test_the_source_is_the_whole_function_with_shares_in_the_margin(tmp_path):
    (tmp_path / "a.c").write_text(CODE.replace("\n", "\r\n"))
    text = (with_lines(("work", "/build/src/a.c:9"), period=3)
            + with_lines(("work", "/build/src/a.c:11"), ("f", "b.c:1")) + with_lines(("f", "b.c:1"), period=4))
    table = run("report", "--source=work", "--source-dir=.", stdin=text, cwd=tmp_path).stdout
    assert table.decode().split("\n")[2:] == [
        "work: 50.00% of all; below, shares of that",
        "  Total     Self   Line  ./a.c",
        "                      7  int work(int n)",
        "                      8  {",
        " 75.00%   75.00%      9          n++;",
        "                     10          n = \\x1b[2J;",
        " 25.00%              11          return n;",
        "                     12  }",
        ""]


def test_a_source_that_is_too_short_is_a_warning(tmp_path):
    (tmp_path / "a.c").write_text(CODE)
    text = with_lines(("work", "a.c:99"))
    last = focus("--source=work", stdin=text, cwd=tmp_path)[0]["lines"][-1]
    assert (last["line"], last["text"], last["weight"]) == (99, None, 1)
    done = run("report", "--source=work", "--strict", stdin=text, cwd=tmp_path, status=1)
    assert "not what was built" in done.said and not done.stdout


def test_only_a_regular_file_of_text_is_taken_for_source(tmp_path):
    os.mkfifo(tmp_path / "a.c")
    (tmp_path / "b.c").write_bytes(b"\x7fELF\0\n")
    said = run("report", "--source=work", stdin=with_lines(("work", "a.c:1"), ("work", "b.c:1")), cwd=tmp_path).said
    assert said.count("cannot find the source file") == 2


def test_java_source_is_found_by_its_package(tmp_path):
    for folder, line in ("demo", "right"), (".", "wrong"):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "Mixer.java").write_text(f"{line}\n" * 20)
    function, = focus("--source=blend", "--source-dir", tmp_path, CORPORA / "../tests/cases/jstack-jdk11-header.txt")
    assert [(row["line"], row["text"]) for row in function["lines"] if row["weight"]] == [(12, "right")]


def test_a_function_with_only_inlined_samples_still_shows_its_own_text():
    function, = focus("--source=^leaf$", "--source-dir", CORPORA / "src", CORPORA / "c-fp-srcline.txt")
    assert any("leaf(" in row["text"] for row in function["lines"])


@pytest.mark.parametrize("command, direction", [("flamegraph", 1), ("collapse", 1), ("flamegraph --inverted", -1)])
def test_a_picture_has_callers_below_and_callees_above(command, direction):
    text = "main;a;hot;x 6\nmain;b;hot;hot 2\nmain;cold 2\n"
    svg = run(*command.split(), "--format=svg", "--focus=hot", stdin=text).stdout
    frames = frames_of(svg)
    assert [(each.name, direction * (frames[0].y - each.y) / 16, round(each.x), each.details) for each in frames] == [
        ("hot", 0, 10, "8 samples, 100.00%"), ("hot", 1, 10, "2 samples, 25.00%"), ("x", 1, 305, "6 samples, 75.00%"),
        ("a", -1, 10, "6 samples, 75.00%"), ("main", -2, 10, "6 samples, 75.00%"),
        ("b", -1, 895, "2 samples, 25.00%"), ("main", -2, 895, "2 samples, 25.00%")]
    assert b"80.00% of all" in svg


def test_a_comparison_is_focused_on_both_sides():
    frames = frames_of(run("flamegraph", "--focus=hot", stdin="a;hot 1 3\nb;hot 2 0\nc 5 5\n").stdout)
    assert [(frame.name, frame.details.partition("was ")[2]) for frame in frames] == [
        ("hot", "3 samples, 100.00%"), ("a", "1 samples, 33.33%"), ("b", "2 samples, 66.67%")]


@pytest.mark.parametrize("arguments, status, message", [
    ("flamegraph --focus=^app$", 1, "no function that has weight matches"), ("--focus=f", 2, "report --focus"),
    ("flamegraph --focus=f --reverse", 2, "--reverse cannot"), ("-o a.svg --focus=f --time-order", 2, "--flamechart"),
])
def test_what_cannot_be_drawn_is_explained(arguments, status, message, tmp_path):
    assert message in run(*arguments.split(), stdin=sample("f"), status=status, cwd=tmp_path).said
