"""Since when, and where? How often each answer is right is measured in bench/trend.py."""
import csv
import datetime
import io
import json
import math
import random
import shutil
import sys
from xml.etree import ElementTree

import pytest
from archives import write
from program import ROOT, run, sample

DAYS = [str(datetime.date(2026, 11, 16) + datetime.timedelta(day)) for day in range(30)]
HOSTS = [f"web{host}" for host in range(1, 13)]
FOUR = ["web2", "web3", "web9", "web11"]
BY_HOST = ["--over=date", "--by=host"]


def make_folder(folder, files, layout="{date}/{host}/*"):
    write(folder / "archive", files)
    run("batch", folder / "archive", f"--layout={layout}", "-o", folder / "out")
    return folder / "out"


def make_fleet(folder, functions, days=30, hosts=HOSTS, is_there=lambda day, host: True):
    """`functions` give their mean numbers of samples. Hosts, days and files each add noise."""
    chance, files = random.Random(7), {}
    functions = {**{f"steady{index}": lambda day, host, mean=6000 / index: mean for index in range(1, 9)}, **functions}
    of_host = {(name, host): chance.lognormvariate(0, 0.2) for name in functions for host in hosts}
    for day in range(days):
        of_day = {name: chance.lognormvariate(0, 0.03) for name in functions}
        for host in filter(lambda host: is_there(day, host), hosts):
            means = {name: mean(day, host) * of_host[name, host] * of_day[name] * chance.lognormvariate(0, 0.05)
                     for name, mean in functions.items()}
            counts = {name: round(chance.gauss(mean, math.sqrt(mean))) for name, mean in means.items()}
            files[f"{DAYS[day]}/{host}/cpu"] = "".join(f"main;{name} {count}\n" for name, count in counts.items()
                                                       if count > 0)
    return make_folder(folder, files)


def trend(out, *options, **more):
    return json.loads(run("trend", out, "--format=json", *options, **more).stdout)


def brief(result):
    return {change["function"]: (change["since"], change["shape"], change["where"]) for change in result["changes"]}


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    return make_fleet(tmp_path_factory.mktemp("fleet"), {
        "doubles": lambda day, host: 200 if day >= 18 and host in FOUR else 100,
        "halves": lambda day, host: 50 if day >= 9 and host != "web5" else 100,
        "creeps": lambda day, host: 100 + 30 * min(max(day - 9, 0), 10),
        "appears": lambda day, host: 60 * (day >= 25 and host == "web7"),
        "is_mended": lambda day, host: 400 if 8 <= day < 22 else 100,
        "weekly": lambda day, host: 300 if day % 7 >= 5 else 100,
        "weekly_and_more": lambda day, host: (300 if day % 7 >= 5 else 100) * (1.5 if day >= 15 else 1),
        "has_incidents": lambda day, host: 2000 if (day, host) in [(29, "web1"), (27, "web4"), (29, "web4")] else 100,
        "has_a_bad_day": lambda day, host: 500 if day == 29 else 100,
        "has_its_host": lambda day, host: 900 * (host == "web6"),
    })


def test_each_change_has_its_day_and_its_hosts(fleet):
    assert brief(trend(fleet, *BY_HOST)) == {
        "doubles": (DAYS[18], "step", FOUR),
        "halves": (DAYS[9], "step", [host for host in HOSTS if host != "web5"]),
        "creeps": (DAYS[10], "ramp", HOSTS),
        "appears": (DAYS[25], "step", ["web7"]),
        "is_mended": (DAYS[22], "step", HOSTS),
        "weekly_and_more": (DAYS[15], "step", HOSTS),
    }


def test_the_shares_are_those_of_a_report(fleet):
    def share(host, condition):
        report = run("report", fleet, "-s", "symbol", "--format=json", f"--where=host={host}", f"--where={condition}")
        weights = {row["symbol"]: row["weight"] for row in json.loads(report.stdout)["rows"]}
        return 100 * weights["doubles"] / sum(weights.values())

    change, = trend(fleet, *BY_HOST, "--focus=doubles")["changes"]
    assert change["before"] == pytest.approx(sum(share(host, f"date<{DAYS[18]}") for host in FOUR) / 4)
    assert change["after"] == pytest.approx(sum(share(host, f"date>={DAYS[18]}") for host in FOUR) / 4)


def test_options_choose_among_the_changes(fleet):
    assert list(brief(trend(fleet, *BY_HOST, "--limit=2"))) == list(brief(trend(fleet, *BY_HOST)))[:2]
    assert set(brief(trend(fleet, *BY_HOST, "--percent-limit=1.6"))) == {"creeps", "is_mended"}
    assert "doubles" not in brief(trend(fleet, *BY_HOST, f"--where=date<{DAYS[18]}"))
    assert brief(trend(fleet, *BY_HOST, "--rename=^doubles=twice"))["twice"][2] == FOUR
    assert brief(trend(fleet, "--over=date"))["creeps"] == (DAYS[10], "ramp", [])


@pytest.mark.parametrize("options", [["-j1"], ["-j5"], ["--memory-limit=4K"]])
def test_threads_and_memory_change_nothing(fleet, options):
    assert trend(fleet, *BY_HOST, *options) == trend(fleet, *BY_HOST)


def test_the_table_and_csv_tell_the_same(fleet):
    changes = trend(fleet, *BY_HOST)["changes"]
    rows = list(csv.DictReader(io.StringIO(run("trend", fleet, *BY_HOST, "--format=csv").stdout.decode())))
    assert [(row["function"], row["since"], row["where"].split(";")) for row in rows] == [
        (change["function"], change["since"], change["where"]) for change in changes]
    table = run("trend", fleet, *BY_HOST).stdout.decode()
    line, = (line.split() for line in table.splitlines() if "doubles" in line)
    assert (line[:2], " ".join(line[6:])) == ([DAYS[18], "step"], ", ".join(FOUR))
    assert f"360 files: 30 values of date, from {DAYS[0]} to {DAYS[29]}, and 12 of host." in table


def test_hosts_that_come_and_go_are_no_change(tmp_path):
    def is_there(day, host):
        return 0 <= day - 3 * (HOSTS.index(host) - 2) < 10

    out = make_fleet(tmp_path, {"by_generation": lambda day, host: 40 * (1 + HOSTS.index(host)),
                                "triples": lambda day, host: 300 if day >= 14 else 100}, is_there=is_there)
    assert brief(trend(out, *BY_HOST)) == {"triples": (DAYS[14], "step", ["web5", "web6", "web7"])}


def test_functions_that_only_make_way_are_not_listed(tmp_path):
    out = make_fleet(tmp_path, {"hog": lambda day, host: 30000 if day >= 10 else 5000}, days=20, hosts=HOSTS[:4])
    assert brief(trend(out, *BY_HOST)) == {"hog": (DAYS[10], "step", HOSTS[:4])}
    assert "8 other functions only made way" in run("trend", out, *BY_HOST).stdout.decode()


def test_periods_in_folded_text_are_not_taken_for_samples(tmp_path):
    lone = {"late": [27, 28, 29], "a": [3], "b": [11], "c": [17]}
    out = make_folder(tmp_path, {f"{date}/web/cpu": "main;busy 1000000000\n" + "".join(
        f"main;{name} 1000000\n" for name, days in lone.items() if day in days) for day, date in enumerate(DAYS)})
    assert trend(out, *BY_HOST)["changes"] == []


def test_the_series_and_several_keys(tmp_path):
    out = make_folder(tmp_path, {f"2026/{month}/eu/a/{index}": sample("f", period=month) + sample("g", period=30)
                                 for month in (9, 10) for index in range(2)}, "{year}/{month}/{region}/{host}/*")
    done = run("trend", out, "--over=year,month", "--by=region,host", "--focus=^f", "--format=json")
    assert "no change can be found in 2 values" in done.said
    result = json.loads(done.stdout)
    assert (result["judged"], result["unit"], result["focus"]) == (False, "cycles", ["f"])
    assert result["series"] == [
        {"over": "2026/9", "by": "eu/a", "share": pytest.approx(100 * 9 / 39), "weight": 18, "samples": 2},
        {"over": "2026/10", "by": "eu/a", "share": 25, "weight": 20, "samples": 2}]
    assert run("trend", out, "--over=month", "--focus=f|g", "--format=csv").stdout == (
        b"over,by,share,weight,samples\n9,,100,78,4\n10,,100,80,4\n")


@pytest.mark.parametrize("days, is_doubtful", [(["30.11.2026", "01.12.2026"], True), (["Nov-30", "Dec-01"], True),
                                               (["20261130", "20261201"], False), (["v1.9", "v1.10.1"], False)])
def test_a_doubtful_order_is_told(tmp_path, days, is_doubtful):
    out = make_folder(tmp_path, {f"{day}/web/cpu": "a;b 1\n" for day in days})
    assert (f"must be that of time: '{days[1]}', '{days[0]}'" in run("trend", out, *BY_HOST).said) == is_doubtful


def test_names_stay_text(tmp_path):
    name, host = "=<b>&\x1b[2J\"", "@<script>,\x1b'"
    out = make_folder(tmp_path, {f"=<{day}/{host}/cpu": f"main;rest 9000\nmain;{name} {900 if day > 3 else 100}\n"
                                 for day in range(8)})
    assert brief(trend(out, *BY_HOST)) == {name: ("=<4", "step", [host])}
    row = list(csv.reader(io.StringIO(run("trend", out, *BY_HOST, "--format=csv").stdout.decode())))[1]
    assert (row[0], row[1], row[4]) == ("'" + name, "'=<4", "'" + host)
    assert b"\x1b" not in run("trend", out, *BY_HOST, "--focus=<b>").stdout
    picture = ElementTree.fromstring(run("trend", out, *BY_HOST, "--focus=<b>", "--format=svg").stdout)
    assert {element.tag.partition("}")[2] for element in picture.iter()} == {
        "svg", "style", "rect", "text", "path", "g", "title"}
    assert host.replace("\x1b", "\ufffd") in picture.itertext()


def test_the_picture_marks_the_hosts_and_the_day(fleet, tmp_path):
    run("trend", fleet, *BY_HOST, "--focus=^doubles$", "-o", tmp_path / "doubles.svg")
    picture = ElementTree.parse(tmp_path / "doubles.svg").getroot()
    lines = {group.find("{*}title").text: group for group in picture.findall("{*}g")}
    assert [host for host in HOSTS if lines[host].get("class") == "changed"] == FOUR
    points = [tuple(map(float, point.split())) for point in lines["web2"].find("{*}path").get("d").split("L")[1:]]
    start = float(picture.find("{*}rect[@class='since']").get("x"))
    assert len(points) == 29 and points[16][0] < start < points[17][0] and points[17][1] < points[16][1]


@pytest.mark.parametrize("options, status, message", [
    ([], 2, "give --over a key of the layout; those of"),
    (["--over=day"], 2, "has no key 'day' for --over; its keys are date, host, path"),
    (["--over=date", "--by=comm"], 2, "has no key 'comm' for --by"),
    (["--over=date", "--by=date"], 2, "named twice"),
    ([*BY_HOST, "--where=host=db"], 1, "the values of host are 'web1', 'web2'"),
    ([*BY_HOST, "--where=rack=1"], 2, "its keys are date, host, path"),
    ([*BY_HOST, "--format=svg"], 2, "name it with --focus"),
    ([*BY_HOST, "--focus=main"], 0, "no function with weight of its own matches"),
    ([*BY_HOST, "--focus=main", "--format=svg"], 1, "nothing to draw"),
    ([*BY_HOST, "--focus=weekly"], 0, "2 functions match"),
    ([*BY_HOST, "--include=nothing"], 1, "has samples that count"),
    ([*BY_HOST, "--all-events"], 2, "--event-filter"),
    ([*BY_HOST, "--srcline"], 1, "the batch in"),
    ([*BY_HOST, __file__], 2, "name the folder of one batch"),
    (["--over=date", "--by=path"], 0, "each path has too few values of date"),
    (["--over=date", "--by=path", "--strict"], 1, "because of --strict"),
])
def test_mistakes(fleet, options, status, message):
    assert message in run("trend", fleet, *options, status=status).said


def test_an_archive_is_no_folder(fleet):
    assert "is not the folder of a batch" in run("trend", fleet.parent / "archive", *BY_HOST, status=1).said


def test_a_lost_file_is_named_and_the_rest_answers(fleet, tmp_path):
    out = shutil.copytree(fleet, tmp_path / "out")
    pack = max(out.glob(".state/results/*"), key=lambda path: path.stat().st_size)
    damaged = bytearray(pack.read_bytes())
    damaged[len(damaged) // 3] ^= 1
    pack.write_bytes(damaged)
    done = run("trend", out, *BY_HOST, "--focus=doubles", "--format=json", status=3)
    result = json.loads(done.stdout)
    assert "lacks 1 of 360 files" in done.said and len(result["series"]) == 359
    assert brief(result) == {"doubles": (DAYS[18], "step", FOUR)}


def test_a_file_named_trend_is_an_input(tmp_path):
    (tmp_path / "trend").write_text("a;b 1\n")
    done = run("trend", cwd=tmp_path)
    assert done.stdout == b"a;b 1\n" and "is read as an input" in done.said


@pytest.mark.full
def test_the_benchmark_runs():
    lines = run(ROOT / "bench/trend.py", "rates", "--trials=1", "--only=plain", binary=sys.executable).stdout.decode()
    assert "| plain | 0% | 100% | 100% | 100% |" in lines


@pytest.mark.full
def test_one_high_day_does_not_split_hundreds_of_hosts(tmp_path):
    """The last day is a Saturday, which is cut down as an incident on some hosts and not on others."""
    run(ROOT / "bench/fleet_archive.c", "-lm", "-o", tmp_path / "fleet", binary="cc")
    (tmp_path / "archive").mkdir()
    run(tmp_path / "archive", "seed=12", "days=10", "hosts=500", "functions=20", "of_host=0.3", "of_file=0.1",
        "of_day=0.05", "of_weekend=0.15", "lengths=0.3", "missing=0.03", binary=tmp_path / "fleet")
    assert trend(make_folder(tmp_path, {}), *BY_HOST)["changes"] == []
