"""What helps a person at a terminal, and changes nothing for a pipe or a file."""
import pytest
from program import CORPORA, TINY_CHUNKS, run
from terminal import shown

MANY = "".join(f"main;caller{index};hot;callee{index} {index + 1}\n" for index in range(100))


def test_a_long_table_shows_a_screenful():
    lines = shown("report", stdin=MANY)
    assert len(lines) == 23 and lines[-1] == "... and 81 more rows; see them with --limit N, or pipe into less"
    assert len(shown("report", "--limit=60", stdin=MANY)) == 63
    assert len(shown("report", stdin=MANY, lines=0)) == len(shown("report", stdin=MANY, lines=104)) == 103
    assert run("report", stdin=MANY).stdout.count(b"\n") == 103


def test_a_screenful_has_both_callers_and_callees():
    lines = shown("report", "--focus=hot", stdin=MANY)
    assert len(lines) == 23 and "183 more rows" in lines[-1]
    assert sum(" caller " in line for line in lines) == 9 and sum(" callee " in line for line in lines) == 8


def test_runs_show_a_screenful():
    assert any("pipe into less" in line for line in shown("runs", CORPORA / "stall.txt.gz", lines=6))


@pytest.mark.parametrize("command", ["flamegraph", "collapse", "runs"])
def test_a_picture_on_a_terminal_is_followed_by_a_note(command):
    arguments = [command, "--format=svg", CORPORA / "stall.txt.gz"]
    assert "-o FILE.svg" in shown(*arguments)[-1]
    assert "-o FILE.svg" not in run(*arguments).said


@pytest.mark.parametrize("range, ending", [
    ("0.1,0.5", "give --time +0.1,+0.5"), (",0.25", "give --time ,+0.25"), ("1,", "give --time +1,"),
    ("5000,", "which is 2.02 s"), ("+3,+4", "which is 2.02 s"), ("100,200", "which is 2.02 s"),
    ("4475,4476", None), ("0,", None), ("4474,", None), ("+0,+9", None),
])
def test_a_time_on_another_clock_gets_the_capture_s_span(range, ending):
    said = run(f"--time={range}", "-j3", "--chunk-size=9K", CORPORA / "stall.txt.gz").said
    notes = [line for line in said.split("\n") if "they span" in line]
    assert len(notes) == bool(ending)
    assert all("span 4474.579997 to 4476.599418 s" in note and note.endswith(ending) for note in notes)


@pytest.mark.parametrize("command, name, note", [
    ("collapse", "cpu.png", "svg (.svg), pprof (.pb)"), ("collapse", "cpu.pprof", "gets the format 'folded'"),
    ("collapse", "cpu.PDF.gz", ".PDF selects none"), ("flamegraph", "cpu.html", "gets the format 'svg'"),
    ("report", "top.xlsx", "csv (.csv)"), ("collapse", "cpu.folded", ""), ("collapse", "a.png.txt", ""),
    ("collapse --format=pprof", "cpu.pprof", ""),
])
def test_a_suffix_that_promises_another_format_gets_a_note(command, name, note, tmp_path):
    said = run(*command.split(), *TINY_CHUNKS, "-o", tmp_path / name, stdin="a;b 1\n").said
    assert note in said if note else not said
    assert (tmp_path / name).stat().st_size
