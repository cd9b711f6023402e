"""Keys, limits and formats of a report."""
import csv
import fcntl
import io
import json
import os
import pty
import struct
import termios

import pytest
from program import CORPORA, ROOT, TINY_CHUNKS, run, sample

TEXT = (sample("main", "walk", "walk", "f(int)+0x10 (/lib/a.so)", ids="    7/12   ", period=6)
        + sample("main", "f(int)+0x10 (/lib/a.so)", comm="b c", ids="    7/13   ", cpu=1, period=3)
        + sample("main", "walk", "[unknown] (/lib/a.so)", ids="    7/12   "))


def rows(*arguments, fields=("weight",), **options):
    """Each row's keys, and then `fields`."""
    found = json.loads(run("report", "--format=json", *TINY_CHUNKS, *arguments, **options).stdout)["rows"]
    totals = ("percent", "samples", "weight", "children")
    return [(*(row[key] for key in row if key not in totals), *(row[name] for name in fields)) for row in found]


@pytest.mark.parametrize("options, want", [
    ("", [("app", "a.so", "f(int)", 6), ("b c", "a.so", "f(int)", 3), ("app", "a.so", "[unknown]", 1)]),
    ("-s pid,tid,cpu,input", [(7, 12, 0, "-", 7), (7, 13, 1, "-", 3)]),
    ("-s srcline", [("f(int)+16", 9), ("a.so[1000]", 1)]),
    ("-s dso -p ^walk", [("a.so", "walk", 7), ("a.so", "[other]", 3)]),
    ("-s symbol --limit 1", [("f(int)", 9)]),
    ("-s symbol --percent-limit 10", [("f(int)", 9), ("[unknown]", 1)]),
    ("-s symbol --percent-limit 10.1", [("f(int)", 9)]),
    ("-s symbol --hide ^f$ --exclude a.so", [("walk", 6), ("main", 3)]),
    ("-s symbol --rename ^f=g --include ^b_c$", [("g(int)", 3)]),
    ("-s symbol --weight=samples --only-cpu=0", [("[unknown]", 1), ("f(int)", 1)]),
])
def test_rows(options, want):
    assert rows(*options.split(), stdin=TEXT) == want


def test_children_count_a_recursive_function_once():
    assert rows("-s", "symbol", "--children", fields=("children", "percent"), stdin=TEXT) == [
        ("main", 100, 0), ("f(int)", 90, 90), ("walk", 70, 0), ("[unknown]", 10, 10)]


def test_inlined_code_belongs_to_the_function_that_holds_it():
    source = CORPORA / "c-dwarf-srcline.txt"
    assert rows("-s", "dso,symbol,srcline", source)[0][:3] == ("inl", "leaf", "inl.c:17")
    assert rows("-s", "dso,symbol,srcline", "--inline", source)[0][:3] == ("inl", "churn", "inl.c:17")


def test_other_inputs():
    assert rows("-s", "comm,symbol,srcline,srcfile", ROOT / "tests/cases/jstack-jdk11-header.txt") == [
        ("mixer", "demo.Mixer.blend", "Mixer.java:12", "Mixer.java", 1)]
    assert rows("-s", "symbol", stdin="a;b 2\nc;b 3\na 1\n") == [("b", 5), ("a", 1)]
    assert rows("-s", "symbol", ROOT / "tests/cases/lockstat-lock-sections.txt") == [("put_tile", 13), ("take_bin", 3)]
    assert rows("-s", "symbol", "--off-cpu", "--limit=1", CORPORA / "stall-off-cpu.txt.gz")[0][0] == "__schedule"
    assert "--sample-cpu" in run("report", "-s", "cpu", CORPORA / "c-fp.txt", status=1).said


def test_csv_keeps_names_as_text():
    text = run("report", "-s", "symbol", "--format=csv", stdin='a;=cmd("x",1) 3\na;-b 1\n').stdout.decode()
    assert list(csv.reader(io.StringIO(text))) == [
        ["percent", "samples", "weight", "symbol"],
        ["75.0000", "3", "3", "'=cmd(\"x\",1)"], ["25.0000", "1", "1", "'-b"]]


def test_the_table_is_shortened_only_for_a_terminal():
    name = "ns::" + "Long" * 50 + "::go"
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("HHHH", 24, 70, 0, 0))
    run("report", stdin=sample(name), stdout=terminal)
    row = os.read(screen, 4096).decode().splitlines()[-1]
    assert len(row) == 70 and "ns::Long" in row and "..." in row and row.endswith("Long::go")
    assert name.encode() in run("report", stdin=sample(name)).stdout


def test_a_jit_chain_is_one_symbol_among_callers():
    text = sample("main", "f->g", "leaf")
    table = run("report", "--children", "-ssrcline", "--format=json", stdin=text).stdout
    assert [row["srcline"] for row in json.loads(table)["rows"]] == ["f->g+1", "leaf+1", "main+1"]
    table = run("report", "--hide=^f$", "-pmain", "-ssymbol", "--format=json", stdin=sample("main", "f->g")).stdout
    assert [(row["symbol"], row["parent"]) for row in json.loads(table)["rows"]] == [("f->g", "main")]


def test_a_filter_does_not_change_how_a_symbol_is_spelled():
    table = run("report", "--hide=main", "--format=json", stdin=sample("main", "La/B;::c")).stdout
    assert [row["symbol"] for row in json.loads(table)["rows"]] == ["La/B;::c"]


def test_slices_of_time_come_in_their_order():
    text = "".join(sample(name, time=time, period=period) for name, time, period in [
        ("f", 9.99, 1), ("f", 10.0, 2), ("g", 10.249, 5), ("f", 10.1, 1), ("f", 11.5, 4)])
    assert rows("--bucket=250ms", stdin=text) == [(9.75, "f", 1), (10, "g", 5), (10, "f", 3), (11.5, "f", 4)]
    assert rows("-s", "time", "--limit=2", stdin=text) == [(10.2, 5), (11.5, 4)]
    assert "timestamps" in run("report", "-s", "time", stdin="a;b 1\n", status=1).said
