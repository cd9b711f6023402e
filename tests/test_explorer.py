"""The explorer's file, and the options that write it. test_explorer_in_browser.py has the page."""
import json
import re
from collections import Counter

import pytest
from archives import write
from explorer_files import Explorer
from program import CORPORA, RACE_CHECKED, TINY, TINY_CHUNKS, run, sample, weights

DAYS = {f"{day}/{host}/a.folded": f"main;{host} {index + 1}\nmain;both {len(day)}\n"
        for index, day in enumerate(["d9", "d10", "d010"]) for host in ["web", "db"]}


def explore(*arguments, **options):
    return Explorer(run(*arguments, "--format=html", **options).stdout)


def with_a_burst():
    return "".join(sample("main", "spike" if 3000 <= tick < 3200 else f"f{tick % 7}", time=5 + tick / 1000)
                   for tick in range(6000))


@pytest.fixture
def folder(tmp_path):
    run("batch", write(tmp_path / "archive", DAYS), "--layout={day}/{host}/*", "-o", tmp_path / "out")
    return tmp_path / "out"


def test_the_suffix_selects_it_in_collapse_and_diff_but_not_in_flamegraph(tmp_path):
    write(tmp_path, {"a": "main;f 1\n"})
    for command, start in [(["a"], "<!doctype html>"), (["diff", "a", "a"], "<!doctype html>"),
                           (["flamegraph", "a"], "<?xml")]:
        run(*command, "-o", "x.html", cwd=tmp_path)
        assert (tmp_path / "x.html").read_text().startswith(start)


def test_the_file_does_not_depend_on_threads_or_chunks():
    text = with_a_burst()
    assert run("--format=html", "-j1", stdin=text).stdout == run("--format=html", *TINY_CHUNKS, stdin=text).stdout


@pytest.mark.full
def test_marks_are_found_beside_the_columns_with_no_race():
    assert explore("-j4", stdin=with_a_burst(), binary=RACE_CHECKED).about["marks"]


def test_the_marked_bursts_are_those_of_the_command():
    about = explore(stdin=with_a_burst()).about
    [burst] = json.loads(run("bursts", "--format=json", stdin=with_a_burst()).stdout)["inputs"][0]["bursts"]
    [mark] = about["marks"]
    times = [(int(about["time"]["origin"]) + mark[end] * about["time"]["tick"]) / 1e9 for end in ("from", "to")]
    assert (mark["kind"], mark["name"]) == ("burst", "spike")
    assert times == pytest.approx([burst["start"], burst["end"]], abs=0.001)


def test_a_real_recording_keeps_its_samples():
    path = CORPORA / "cxx-dwarf.txt"
    assert explore(path).weights() == weights(run(path).stdout.decode("latin-1"))


def test_a_title_stays_text():
    page = run("--format=html", "--title=</title><script>x", stdin="a 1\n").stdout.decode()
    assert re.search("<title>(.*)</title>", page)[1] == "&lt;/title&gt;&lt;script&gt;x"


def test_a_folder_has_a_tick_for_each_value_in_the_order_of_conditions(folder):
    explorer = explore(folder, "--over=day", "--by=host")
    days, hosts, sums = explorer.texts("over_values"), explorer.texts("by_values"), Counter()
    for row in explorer.rows():
        sums[days[row.tick], hosts[row.lane], row.stack] += row.weight
    assert days == ["d9", "d010"]
    assert sums == {(day, host, stack): weight for day in days for host in ["web", "db"] for stack, weight in weights(
        run(folder, f"--where=day={day}", f"--where=host={host}").stdout).items()}


def test_a_folder_with_no_keys_gets_a_hint(folder):
    done = run(folder, "--format=html")
    assert "--over" in done.said
    assert Explorer(done.stdout).weights() == weights(run(folder).stdout)


def test_a_key_that_the_folder_lacks_is_an_error_that_lists_the_keys(folder):
    assert "day, host" in run(folder, "--format=html", "--over=date", status=2).said


@pytest.mark.parametrize("options, word", [
    (["--embed-source"], "-o FILE.html"), (["--over=day"], "-o FILE.html"),
    (["--format=html", "--over=day"], "folder of a batch"), (["--format=html", "--source-dir=."], "--embed-source"),
    (["--format=html", "--by=host"], "cpu, thread"),
])
def test_options_that_do_not_fit_are_refused(options, word):
    assert word in run(*options, stdin="a 1\n", status=2).said


def test_a_verdict_keeps_its_status_and_leaves_out_what_was_cut(tmp_path):
    for index in range(4):
        write(tmp_path, {f"a{index}": f"main;f {1000 + index}\nmain;g 900\n",
                         f"b{index}": f"main;f {1500 - index}\nmain;g 900\n"})
    sides = ["--before", "a0", "a1", "a2", "a3", "--after", "b0", "b1", "b2", "b3"]
    explorer = explore("diff", *sides, "--fail-above=3", status=4, cwd=tmp_path)
    assert explorer.about["verdict"]["headline"] in run("diff", *sides, cwd=tmp_path).stdout.decode()
    assert explorer.weights("weights_before") == {"main;f": 4006, "main;g": 3600}
    assert explorer.weights() == {"main;f": 5994, "main;g": 3600}

    write(tmp_path, {"b3": sample("f")[:-9]})
    assert explore("diff", *sides, status=3, cwd=tmp_path).texts("operands") == ["b0", "b1", "b2"]


def test_weights_that_a_browser_cannot_add_are_refused_and_the_older_file_survives(tmp_path):
    run("-o", tmp_path / "x.html", stdin=f"a {2 ** 53}\n")
    older = (tmp_path / "x.html").read_bytes()
    assert "53 bits" in run("-o", tmp_path / "x.html", stdin=f"a {2 ** 53}\nb 1\n", status=1).said
    assert (tmp_path / "x.html").read_bytes() == older


@pytest.mark.full
@pytest.mark.parametrize("text, way_out", [
    (sample("f") * 30001, "--only-cpu"), ("".join(f"{index}{';f' * 1000} 1\n" for index in range(301)), "--hide"),
], ids=["samples", "frames"])
def test_past_a_limit_it_names_what_would_make_it_fit(text, way_out):
    assert way_out in run("--format=html", stdin=text, binary=TINY, status=1).said
