"""A batch's folder as the input of other commands."""
import csv
import io
import json
import shutil
from xml.etree import ElementTree

import pytest
from archives import ask_catalogue, write
from pprof_files import Profile
from program import CORPORA, run, sample, weights

FILES = {"2026-12-9/web2/x": sample("main", "f", period=1), "2026-12-10/web10/x": sample("main", "g", period=20),
         "2026-12-10/db/x": sample("main", "read ([kernel.kallsyms])", comm="sql", period=300),
         "2026-12-11/web2/x": sample("main", "f", period=4000) + sample("h", event="faults", period=5)}
LAYOUT = "--layout={date}/{host}/*"


def make_folder(place, *options):
    run("batch", place / "in", LAYOUT, *options, "-o", place / "out")
    shutil.rmtree(place / "in")
    return place / "out"


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return make_folder(write(tmp_path_factory.mktemp("fleet") / "in", FILES).parent)


def rows(*arguments):
    return list(csv.reader(io.StringIO(run("report", "--format=csv", *arguments).stdout.decode())))


@pytest.mark.parametrize("conditions, weight", [
    ([], 4321), (["date>=2026-12-10"], 4320), (["date > 2026-12-10"], 4000), (["date<2026-12-10"], 1),
    (["host<=web2"], 4301), (["host!=web2"], 320), (["host~^web", "date=2026-12-10"], 20), (["comm=sql"], 300),
    (["path~/db/"], 300),
])
def test_conditions(conditions, weight, out):
    assert weights(run(out, *(f"--where={condition}" for condition in conditions)).stdout).total() == weight


@pytest.mark.parametrize("arguments, status, words", [
    (["--where=day=1"], 2, "no key 'day'; its keys are date, host, path, and those of labels: 'comm'"),
    (["report", "--sort=day"], 2, "no key 'day'"),
    (["--where=host=web3"], 1, "the values of host are 'db', 'web2', 'web10'"),
    (["--where=host=db", "--where=date=2026-12-9"], 1, "before it, the values of date are '2026-12-10'"),
    (["--where=comm=java"], 1, "the values of comm are 'app', 'sql'"),
    (["--where=host"], 2, "give a key"),
    (["--event-filter=misses"], 1, "there are samples of 'cycles', 'faults'"),
    (["--weight=time"], 1, "cannot weigh 'cycles' by time"),
    (["--tid"], 1, "the batch in"),
    (["--time-order"], 1, "keeps no times"),
    (["runs"], 1, "keeps no times"),
    (["report", "--sort=pid"], 1, "keeps no numbers"),
    (["report", "--sort=srcline"], 1, "no source lines"),
])
def test_what_a_folder_cannot_answer_is_an_error(arguments, status, words, out):
    done = run(*arguments, out, status=status)
    assert words in done.said and not done.stdout


def test_where_needs_a_folder():
    assert "no input is one" in run("--where=host=a", stdin="a 1\n", status=2).said


def test_the_commonest_event_is_the_default_and_a_note_names_the_others(out):
    assert "faults" in run(out).said
    assert run(out, "--event-filter=faults").stdout == b"app;h 5\n"
    assert weights(run(out, "--all-events", "--where=date=2026-12-11").stdout) == {"cycles;app;main;f": 4000,
                                                                                   "faults;app;h": 5}


def test_options_work_on_stored_stacks(out):
    assert weights(run(out, "--no-comm", "--kernel", "--weight=samples", "--rename=^[fg]$=work").stdout) == {
        "main;work": 3, "main;read_[k]": 1}
    assert run(out, "--only-comm=^s", "--hide=main").stdout == b"sql;read 300\n"


def test_periods_cannot_be_had_of_a_batch_that_counted_samples(tmp_path):
    write(tmp_path / "in", FILES)
    assert "has no periods" in run(make_folder(tmp_path, "--weight=samples"), "--weight=period", status=1).said


def test_keys_are_sort_keys(out):
    assert [row[1:] for row in rows(out, "--sort=host,dso")] == [
        ["samples", "weight", "host", "dso"], ["2", "4001", "web2", "app"], ["1", "300", "db", "[kernel.kallsyms]"],
        ["1", "20", "web10", "app"]]


def test_a_folder_adds_up_with_files_and_other_folders(out):
    assert run(out, out, "-", "--where=host=db", stdin=sample("k")).stdout == b"app;k 1\nsql;main;read 600\n"


def test_labels_of_samples_are_keys(tmp_path):
    (tmp_path / "in/d/h").mkdir(parents=True)
    (tmp_path / "in/d/h/x").write_bytes(
        Profile().sample(["main", "cart"], 30, route="/cart").sample(["main", "idle"], 4).bytes())
    out = make_folder(tmp_path)
    assert run(out, "--where=route=/cart").stdout == b"main;cart 30\n"
    assert run(out, "--where=route!=/cart").stdout == b"main;idle 4\n"
    assert [row[2:] for row in rows(out, "--sort=route")[1:]] == [["30", "/cart"], ["4", "[unknown]"]]


@pytest.mark.parametrize("command", [
    "collapse", "collapse --format=pprof", "flamegraph", "report --format=json", "report --children --format=csv",
    "report --focus=main --format=json"])
@pytest.mark.parametrize("name", ["cxx-fp.txt", "c-dwarf-inline.txt", "jstack-21.txt"])
def test_a_folder_of_one_file_gives_what_that_file_does(name, command, tmp_path):
    """So its unit, its numbers of samples and its frames' fields have survived."""
    (tmp_path / "in/d/h").mkdir(parents=True)
    shutil.copy(CORPORA / name, tmp_path / "in/d/h")
    assert run(*command.split(), make_folder(tmp_path)).stdout == run(*command.split(), CORPORA / name).stdout


def test_values_from_paths_stay_text(tmp_path):
    hosts = ["'); DROP TABLE files;--", '=1+1,"x"', "<script>&", "a\nb"]
    write(tmp_path / "in", {f"d/{host}/x": sample("f", period=9 - index) for index, host in enumerate(hosts)})
    out = make_folder(tmp_path)
    assert sorted(ask_catalogue(out, "SELECT keys FROM files")) == sorted((f"d/{host}",) for host in hosts)
    assert [row[3] for row in rows(out, "--sort=host")[1:]] == [hosts[0], "'" + hosts[1], *hosts[2:]]
    report = json.loads(run("report", out, "--sort=host", "--format=json").stdout)
    assert [row["host"] for row in report["rows"]] == hosts
    assert run(out, f"--where=host={hosts[0]}").stdout == b"app;f 9\n"
    picture = ElementTree.fromstring(run("flamegraph", out, f"--where=host={hosts[2]}").stdout)
    assert len(picture.findall(".//{*}script")) == 1
