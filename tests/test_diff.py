"""Comparing two profiles."""
import pytest
from pictures import draw, frames_of, texts_of
from program import run, sample

BEFORE = "main;same 40\nmain;gone 40\nmain;grown;leaf 20\n"
AFTER = "main;same 40\nmain;new 100\nmain;grown;leaf 60\n"


@pytest.fixture
def diff(tmp_path):
    def compare(before, after, *options, **settings):
        (tmp_path / "before").write_text(before)
        return run("diff", *options, tmp_path / "before", "-", stdin=after, **settings)
    return compare


def test_text_has_every_stack_of_either_side(diff):
    assert diff(BEFORE, AFTER).stdout == b"main;gone 40 0\nmain;grown;leaf 20 60\nmain;new 0 100\nmain;same 40 40\n"


def test_normalizing_truncates_and_cannot_overflow(diff):
    assert diff("a 1\nb 2\n", "a 10\n", "-n").stdout == b"a 3 10\nb 6 0\n"
    assert diff(f"a {2**63}\n", f"a {2**63 + 2}\n", "-n").stdout == b"a %d %d\n" % (2**63 + 2, 2**63 + 2)


def test_hex_numbers_can_be_stripped(diff):
    assert diff("f@0x1f 1\nf@0x20 2\n", "f@0xAB 4\n", "-s").stdout == b"f@0x... 3 4\n"


def test_the_table_starts_with_what_grew_and_ends_with_what_shrank(diff):
    rows = [line.split() for line in diff(BEFORE, AFTER, "--format=table").stdout.decode().splitlines()[1:-2]]
    assert rows[0] == ["+50.00%", "0.00%", "50.00%", "+50.00%", "0.00%", "50.00%", "new"]
    assert rows[-1] == ["-40.00%", "40.00%", "0.00%", "-40.00%", "40.00%", "0.00%", "gone"]
    assert ["0.00%", "0.00%", "0.00%", "+10.00%", "20.00%", "30.00%", "grown"] in rows


def test_recursion_counts_once_in_a_total(diff):
    assert "+50.00% 50.00% 100.00% f" in " ".join(diff("f;f;x 1\ng 1\n", "f;f;f;x 1\n", "--format=table")
                                                  .stdout.decode().split())


def test_the_graph_shows_what_has_vanished_and_is_the_same_through_a_pipe(diff):
    frames = draw(diff(BEFORE, AFTER).stdout)
    assert list(frames.values()) == frames_of(diff(BEFORE, AFTER, "--format=svg").stdout)
    assert frames["gone"].details == "0 samples, 0.00%; -40.00% in share, was 40 samples, 40.00%"
    assert frames["gone"].width > 100

    def redness(name):
        return int(frames[name].fill[1:3], 16) - int(frames[name].fill[5:], 16)
    assert redness("gone") < -20 < redness("same") < 20 < redness("grown")


@pytest.mark.parametrize("options", [[], ["-n"], ["--reverse"]])
def test_the_graph_and_the_table_give_the_same_changes(diff, options):
    before, after = "main;f 150\nmain;g 50\n", "main;f 40\nmain;g 50\n"
    rows = diff(before, after, "--format=table").stdout.decode().splitlines()[1:-2]
    table = {row.split()[-1]: row.split()[:3] for row in rows}
    assert table["f"] == ["-30.56%", "75.00%", "44.44%"] and table["g"] == ["+30.56%", "25.00%", "55.56%"]
    svg = diff(before, after, "--format=svg", *options).stdout
    for frame in frames_of(svg):
        if frame.name in "fg":
            change, share_before, share_after = table[frame.name]
            assert f", {share_after}; {change} in share, was " in frame.details and frame.details.endswith(share_before)
    assert texts_of(svg, "changes") == ["Own share rose: g +30.56%", "Own share fell: f -30.56%"]


def test_the_graph_lists_the_greatest_changes_first(diff):
    svg = diff("a 40\nb 30\nc 20\nd 5\ne 5\n", "a 10\nb 20\nc 20\nd 20\ne 30\n", "--format=svg").stdout
    assert texts_of(svg, "changes") == ["Own share rose: e +25.00%,  d +15.00%",
                                        "Own share fell: a -30.00%,  b -10.00%"]
    assert texts_of(diff("a 1\n", "a 2\n", "--format=svg").stdout, "changes") == []


@pytest.mark.parametrize("before, after, options, looks", [
    ("a;f 50", "b;f 50", [], ["a vanished", "f moved", "b", "f moved"]),
    ("a;f;f 50", "b;f;f 45", [], ["a vanished", "f moved", "f moved", "b", "f moved", "f moved"]),
    ("a;f 50\nb;f 10", "b;f 60", [], ["a vanished", "f moved", "b", "f"]),
    ("a;f 50\nb;f 10", "b;f 10", [], ["a vanished", "f vanished", "b", "f"]),
    ("a;f 50", "b;f 100", [], ["a vanished", "f moved", "b", "f"]),
    ("a;f 50", "b;f 500", ["-n"], ["a vanished", "f moved", "b", "f moved"]),
    ("m;a;f 50", "m;b;f 50", ["--reverse"], ["f", "a vanished", "m moved", "b", "m moved"]),
])
def test_a_function_with_another_caller_has_moved_and_not_vanished(diff, before, after, options, looks):
    frames = frames_of(diff(before + "\n", after + "\n", "--format=svg", *options).stdout)[1:]
    assert [f"{frame.name} {frame.look}".strip() for frame in frames] == looks
    assert all(("; moved " in frame.details) == (frame.look == "moved") for frame in frames)


@pytest.mark.parametrize("after, named", [(sample("f", event="cache-misses"), "'cache-misses'"),
                                          ('"t" #1 prio=5 tid=0x1 nid=0x2 runnable\n\tat a.B.c(B.java:1)\n', "dump")])
def test_different_events_are_refused(diff, after, named):
    said = diff(sample("f"), after, status=1).said
    assert "'cycles'" in said and named in said


def test_sides_with_no_root_in_common_get_a_hint(diff):
    assert "--no-comm" in diff(sample("f", comm="old"), sample("f", comm="new")).said
    assert diff(sample("f", comm="old"), sample("f", comm="new"), "--no-comm").stdout == b"f 1 1\n"


def test_a_side_that_cannot_be_read_gives_no_result(tmp_path):
    assert run("diff", tmp_path / "missing", "-", stdin=AFTER, status=1).stdout == b""
    assert "two profiles" in run("diff", "-", stdin=AFTER, status=2).said


def test_sides_with_different_units_get_a_warning_that_fails_strict(diff):
    timed = sample("f", event="cpu-clock", period=1000)
    counted = timed.replace("      1000 cpu-clock", "cpu-clock")
    result = diff(timed, counted)
    assert result.stdout == b"app;f 1000 1\n"
    assert "different units: nanoseconds of cpu time in '" in result.said and "', and samples in '" in result.said
    refused = diff(timed, counted, "--strict", "-q", status=1)
    assert refused.stdout == b"" and "different units" in refused.said
    assert diff(timed, counted, "--strict", "--weight=samples").stdout == b"app;f 1 1\n"
    assert diff(timed, "app;f 7\n", "--strict").stdout == b"app;f 1000 7\n"


def test_both_weights_of_a_comparison_survive_renaming_and_reversing():
    text = "main;a;x 3 1\nmain;b;x 4 0\nmain;c 0 9\nmain;d 50 50\n"
    frames = draw(text, "--hide=^[ab]$", "--exclude=^d$", "--reverse")
    assert frames["x"].details == "1 samples, 10.00%; -90.00% in share, was 7 samples, 100.00%"
    assert frames["c"].details == "9 samples, 90.00%; +90.00% in share, was 0 samples, 0.00%"


def test_each_side_of_a_comparison_has_64_bits_of_its_own():
    most = 2**64 - 1
    assert draw(f"f {most} {most}\n")["f"].details.endswith(f"was {most:,} samples, 100.00%")
    assert "64 bits" in run("flamegraph", stdin=f"f {most} 1\ng 1 1\n", status=1).said
