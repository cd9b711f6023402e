"""A verdict on the files of a batch's folder."""
import json
import random
import shutil

import pytest
from archives import write
from program import run, sample, weights

SIDES = ["--before-where=day<4", "--after-where=day>=4"]


def make_folder(folder, files, *options):
    write(folder / "archive", files)
    run("batch", folder / "archive", "--layout={day}/{host}/*", *options, "-o", folder / "out")
    return folder / "out"


def stacks_of(chance, day, host):
    """From day 4 on, parse takes twice as long on the web hosts, and old_name is renamed."""
    means = {"main;serve;parse": 2000 if day >= 4 and "web" in host else 1000, "main;walk;walk;walk": 30000,
             "main;serve;" + ("new_name" if day >= 4 else "old_name"): 900, "main;walk": 20000, "main;rare": 1}
    return "".join(f"{stack} {round(chance.gauss(mean, mean ** 0.5)) + 1 if mean > 1 else chance.randrange(2)}\n"
                   for stack, mean in means.items())


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    chance, folder = random.Random(1), tmp_path_factory.mktemp("fleet")
    make_folder(folder, {f"{day}/{host}/cpu": stacks_of(chance, day, host)
                         for day in range(1, 8) for host in ("web1", "web2", "db")})
    return folder


def verdict(*arguments, status=0):
    return json.loads(run("diff", *arguments, "--format=json", status=status).stdout)


def by_function(result):
    return {(function["function"], weight): function[weight]
            for function in result["functions"] for weight in ("self", "total")}


def test_a_folder_gets_the_verdict_of_its_files(fleet):
    files = sorted(fleet.glob("archive/*/web*/cpu"))
    want = verdict("-n", "--before", *files[:6], "--after", *files[6:], "--fail-above=50%", status=4)
    got = verdict(fleet / "out", *SIDES, "--where=host~web", "--fail-above=50%", status=4)
    assert (got["verdict"], got["judged"], got["repetitions"]) == ("slower", "shares", {"before": 6, "after": 8})
    assert list(by_function(got)) == list(by_function(want)) and got["functions"][0]["function"] == "parse"
    for key, change in by_function(want).items():
        assert by_function(got)[key] == pytest.approx(change, rel=1e-6, abs=1e-6), key
    assert by_function(got)["new_name", "self"]["moved"]
    assert verdict(fleet / "out", *SIDES, "--where=host=db", "--fail-above=3%")["verdict"] == "unchanged"


@pytest.mark.parametrize("name, text", [("v.txt", "Slower: the share of parse rose"), ("v.md", "of `parse` rose"),
                                        ("v.csv", "\nself,parse,"), ("v.svg", "parse")])
def test_each_format(fleet, tmp_path, name, text):
    run("diff", fleet / "out", *SIDES, "--where=host~web", "-o", tmp_path / name)
    assert text in (tmp_path / name).read_text()


def test_folded_text_has_the_sums_of_the_sides(fleet):
    lines = run("diff", fleet / "out", *SIDES, "--format=folded").stdout.decode().splitlines()
    before, after = (weights(run(fleet / "out", "--where", side.partition("=")[2]).stdout) for side in SIDES)
    assert lines == [f"{stack} {before[stack]} {after[stack]}" for stack in sorted({*before, *after})]


def test_two_folders_are_one_a_side(fleet):
    assert verdict("--before", fleet / "out", "--after", fleet / "out")["repetitions"] == {"before": 21, "after": 21}
    assert verdict(fleet / "out", fleet / "out", *SIDES) == verdict(fleet / "out", *SIDES)


@pytest.mark.parametrize("options, status, message", [
    ([], 2, "name the two sides of the folder"),
    (SIDES[:1], 2, "name both sides"),
    ([*SIDES, "--all-events"], 2, "pick it with --event-filter"),
    ([*SIDES, __file__], 2, "is none"),
    ([__file__, "--fail-above=1"], 2, "one folder of a batch on each side"),
    (["--before-where=date<4", SIDES[1]], 2, "has no key 'date'; its keys are day, host, path"),
    (["--before-where=day<1", SIDES[1]], 1, "the values of day are '1', '2', '3', '4', '5', '6', '7'"),
    ([*SIDES, "--include=new_name"], 1, "no file before has samples that count"),
    (["--before-where=day<=4", SIDES[1]], 0, "3 files are on both sides"),
    (["--before-where=day<=4", SIDES[1], "--strict"], 1, "3 files are on both sides"),
])
def test_mistakes(fleet, options, status, message):
    assert message in run("diff", fleet / "out", *options, status=status).said


def test_both_sides_count_one_event(tmp_path):
    old, new = sample("f") * 3 + sample("g", event="faults") * 2, sample("h", event="faults") * 5
    out = make_folder(tmp_path, {"1/a/x": old, "4/a/x": new, "5/a/x": sample("f", event="misses")})
    done = run("diff", out, "--before-where=day=1", "--after-where=day=4", "--format=json")
    assert "counted 'faults' and left out 'cycles'" in done.said
    assert {function["function"] for function in json.loads(done.stdout)["functions"]} == {"app", "g", "h"}
    assert "no event in common" in run("diff", out, "--before-where=day=1", "--after-where=day=5", status=1).said


def test_labels_can_make_the_sides(tmp_path):
    out = make_folder(tmp_path, {f"{day}/a/x": sample("f", comm="old") + sample("g", comm="new") for day in (1, 2)})
    result = verdict(out, "--before-where=comm=old", "--after-where=comm=new", "--strict")
    assert [by_function(result)[name, "self"]["before"] for name in "fg"] == [100, 0]


def test_a_file_in_several_parts_is_one_repetition(tmp_path):
    text = "".join(f"main;f{index % 7};leaf{index} 1\n" for index in range(20000))
    out = make_folder(tmp_path, {"1/a/x": text, "4/a/x": text + "main;f0 20000\n"}, "--memory-limit=256K",
                      "--chunk-size=16K")
    lines = run("diff", out, *SIDES, "--weight=samples", "--rename=leaf.*=leaf").stdout.decode()
    assert "1 repetition before and 1 after" in lines and "100.0% to 50.0%" in lines


def test_lost_files_are_left_out(fleet, tmp_path):
    out = shutil.copytree(fleet / "out", tmp_path / "out")
    pack, = out.glob(".state/results/*")
    damaged = bytearray(pack.read_bytes())
    damaged[len(damaged) // 3] ^= 1
    pack.write_bytes(damaged)
    result = verdict(out, *SIDES, "--fail-above=0", status=3)
    assert len(result["left_out"]) == 1 and sum(result["repetitions"].values()) == 20
