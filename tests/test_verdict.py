"""diff --before and --after: what is found, what only moved, and what never passes."""
import csv
import html
import json
import re
from random import Random

import pytest
from pictures import HOSTILE_NAMES, frames_of
from program import CORPORA, TINY_CHUNKS, compress, run, sample

BASE = {"app;main": 2000, "app;main;parse": 24000, "app;main;parse;lex": 14000, "app;main;render": 10000,
        "app;main;render;blend": 20000, "app;main;render;copy": 8000, "app;main;save": 15500,
        "app;main;save;copy": 6000, "app;main;tiny": 500}
GREY = "#dcdde1"


def changed(weights, base=BASE):
    """Stacks are given without their first two frames."""
    stacks = {**base, **{f"app;main;{stack}".rstrip(";"): weight for stack, weight in weights.items()}}
    return {stack: weight for stack, weight in stacks.items() if weight}


def renamed(pattern, name, base=BASE):
    return {re.sub(pattern, name, stack): weight for stack, weight in base.items()}


@pytest.fixture
def sides(tmp_path):
    def write(after, before=BASE, count=5, common=0.02, each=0.01, seed=1):
        random, arguments = Random(seed), []
        for side, stacks in (("before", before), ("after", after)):
            arguments.append(f"--{side}")
            for number in range(count):
                pace = random.lognormvariate(0, common)
                arguments.append(tmp_path / f"{side}{number}")
                arguments[-1].write_text("".join(f"{stack} {round(weight * pace * random.gauss(1, each))}\n"
                                                 for stack, weight in stacks.items()), errors="surrogateescape")
        return arguments
    return write


def judge(arguments, *options, status=0):
    verdict = json.loads(run("diff", *arguments, "--fail-above=3%", "--format=json", *options, status=status).stdout)
    verdict["by name"] = {function["function"]: function for function in verdict["functions"]}
    return verdict


def marked(verdict, mark, weight="self"):
    return {function["function"] for function in verdict["functions"] if function[weight][mark]}


def test_a_slower_function_fails_and_comes_first(sides):
    arguments = sides(changed({"render;blend": 24000, "tiny": 900}))
    verdict = judge(arguments, status=4)
    assert verdict["verdict"] == "slower"
    assert [function["function"] for function in verdict["functions"][:2]] == ["blend", "tiny"]
    assert marked(verdict, "fails") == {"blend"} and "render" in marked(verdict, "fails", "total")
    blend = verdict["by name"]["blend"]["self"]
    assert 0 < blend["low"] < 20 < blend["high"] < 40
    assert blend["change"] == pytest.approx(100 * (blend["after"] / blend["before"] - 1))
    assert run("diff", *arguments).stdout.startswith(b"Slower: blend rose by ")
    assert judge(arguments, *TINY_CHUNKS, status=4) == verdict


def test_the_limits_decide_what_fails(sides):
    arguments = sides(changed({"tiny": 800}))
    assert marked(judge(arguments), "found") == {"tiny"}
    judge(arguments, "--percent-limit=0.5", status=4)
    judge(arguments, "--percent-limit=0.5", "--fail-above=70")


def test_the_same_build_passes_and_says_what_could_be_seen(sides):
    said = run("diff", *sides(BASE), "--fail-above=1%").stdout.decode()
    assert said.startswith("Unchanged: ")
    reach, count = re.search(r"of (.*)% in the total could have been seen; 1.0% needs about (\d+)", said).groups()
    assert 3 < float(reach) < 15 and 30 < int(count) < 400


def test_a_machines_pace_does_not_hide_a_slower_function(sides):
    verdict = judge(sides(changed({"parse": 30000}), common=0.08, count=5), status=4)
    assert marked(verdict, "found") == {"parse"} and not verdict["total"]["found"]


@pytest.mark.parametrize("after", [changed({"parse": 6000}), {**{stack: weight * 0.7 for stack, weight in BASE.items()},
                                                              "app;main;parse": 24000}], ids=["one", "all but one"])
def test_faster_functions_make_no_other_slower(sides, after):
    assert judge(sides(after))["verdict"] == "faster"


def test_a_slowdown_of_everything_is_the_totals_but_no_shares(sides):
    arguments = sides({stack: weight * 1.3 for stack, weight in BASE.items()})
    assert judge(arguments, status=4)["total"]["fails"]
    assert judge(arguments, "--normalize")["verdict"] == "unchanged"


def test_shares_are_judged_in_captures_of_any_length(sides):
    verdict = judge(sides(changed({"save": 18000}), common=0.5), "--normalize", status=4)
    assert marked(verdict, "fails") == {"save"}
    assert verdict["by name"]["save"]["self"]["before"] == pytest.approx(15.5, abs=0.3)


RECURSIVE = changed({"parse;lex;parse": 3000, "parse;lex;parse;lex": 2000, "parse;lex;parse;word": 9000})
MOVES = {
    "a leaf is renamed": (BASE, renamed("blend", "mix"), {"blend", "mix"}),
    "a caller is renamed": (BASE, renamed("render", "draw"), {"render", "draw"}),
    "one with two callers is renamed": (BASE, renamed("copy", "copy_avx"), {"copy", "copy_avx"}),
    "a recursive one is renamed": (RECURSIVE, renamed("lex", "scan", RECURSIVE), {"lex", "scan"}),
    "the program is renamed": (BASE, renamed("app", "app2"), set()),
    "all are renamed": (BASE, renamed(r"(\w+)", r"v2::\1"), None),
    "inlined": (BASE, changed({"parse": 38000, "parse;lex": 0}), {"parse", "lex"}),
    "no longer inlined": (changed({"parse": 38000, "parse;lex": 0}), BASE, {"parse", "lex"}),
    "inlined in one place": (BASE, changed({"save": 21500, "save;copy": 0}), {"save", "copy"}),
    "inlined with callees": (BASE, changed({"": 17500, "save": 0, "save;copy": 0, "copy": 6000}), {"main", "save"}),
    "inlined, and the caller renamed": (BASE, changed({"read": 38000, "parse": 0, "parse;lex": 0}),
                                        {"read", "parse", "lex"}),
    "split in two": (BASE, changed({"render;blend": 0, "render;a": 12000, "render;b": 8000}), {"blend", "a", "b"}),
    "a clone takes a part": (BASE, changed({"render;blend": 9000, "render;blend.1": 11000}), {"blend", "blend.1"}),
    "wrapped": (BASE, renamed("main;render", "main;try;call;render"), set()),
    "called from elsewhere": (BASE, renamed("render;blend", "save;blend"), set()),
}


@pytest.mark.parametrize("before, after, moved", MOVES.values(), ids=MOVES)
def test_weight_that_only_moved_fails_nothing(sides, before, after, moved):
    verdict = judge(sides(after, before))
    assert verdict["verdict"] == "unchanged"
    assert marked(verdict, "moved") == (marked(verdict, "found") if moved is None else moved)
    assert marked(verdict, "moved", "total") == marked(verdict, "found", "total") != set()


NO_MOVES = {
    "new": (changed({"render;check": 3000}), "check"),
    "renamed and slower": (changed({"render;blend": 0, "render;mix": 30000}), "mix"),
    "inlined and slower": (changed({"parse": 50000, "parse;lex": 0}), "parse"),
    "slower beside a renaming": (changed({"render;copy": 12000}, renamed("blend", "mix")), "copy"),
    "slower above a renaming": (changed({"render": 14000}, renamed("blend", "mix")), "render"),
    "slower while another is faster": (changed({"save": 21500, "parse": 18000}), "save"),
    "new while one elsewhere is gone": (changed({"parse;lex": 0, "save;zip": 14000}), "zip"),
}


@pytest.mark.parametrize("after, culprit", NO_MOVES.values(), ids=NO_MOVES)
def test_a_move_hides_no_slowdown(sides, after, culprit):
    verdict = judge(sides(after), status=4)
    assert marked(verdict, "fails") == {culprit} == {verdict["functions"][0]["function"]}


def test_new_and_gone_functions_have_numbers_or_null(sides):
    functions = judge(sides(changed({"parse;lex": 0, "save;zip": 14000})), status=4)["by name"]
    assert [functions["zip"]["self"][key] for key in ("before", "change", "high", "found")] == [0, None, None, True]
    assert [functions["lex"]["self"][key] for key in ("after", "change", "low", "found")] == [0, -100, -100, True]


def capture(path, counts, **fields):
    path.write_text("".join(sample("main", name, **fields) * count for name, count in counts.items()))
    return path


def test_one_file_a_side_has_only_the_sampling_error(tmp_path):
    old, same, new = (capture(tmp_path / str(count), {"f": count, "g": 400}, period=1000) for count in (200, 220, 400))
    assert judge([old, same])["verdict"] == "unchanged"
    assert judge([old, new], status=4)["noise"] == "sampling"
    assert b"only the sampling error" in run("diff", old, new, "--format=markdown").stdout


def test_one_folded_file_a_side_gets_no_verdict(sides):
    arguments = sides(changed({"parse": 90000}), count=1)
    verdict = judge(arguments)
    assert verdict["verdict"] == "unknown" and verdict["total"]["low"] is None and not marked(verdict, "found")
    assert "no verdict" in run("diff", *arguments, "--strict", status=1).said
    judge(arguments, "--weight=samples", status=4)


def test_a_few_samples_that_agree_by_chance_are_no_change(tmp_path):
    paths = [capture(tmp_path / str(number), {"f": 30, "rare": number // 5}, period=250000) for number in range(10)]
    assert judge(["--before", *paths[:5], "--after", *paths[5:]])["verdict"] == "unchanged"


DAMAGE = {"missing": lambda path: path.unlink(), "empty": lambda path: path.write_text(""),
          "no profile": lambda path: path.write_text("Segmentation fault\n"),
          "half a line": lambda path: path.write_bytes(path.read_bytes()[:-9]),
          "cut stream": lambda path: path.write_bytes(compress("gzip", path.read_bytes())[:-12])}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_bad_repetition_is_named_and_never_passes(sides, damage):
    for after, want in ((BASE, "unknown"), (changed({"parse": 40000}), "slower")):
        arguments = sides(after)
        damage(arguments[-1])
        verdict = judge(arguments, status=3)
        assert (verdict["verdict"], verdict["left_out"]) == (want, [str(arguments[-1])])
    assert "after4" in run("diff", *arguments, status=3).said
    done = run("diff", *arguments[:7], arguments[-1], status=1)
    assert "after4" in done.said and not done.stdout


def test_doubtful_repetitions_get_a_warning(sides):
    arguments = sides(BASE)
    assert "given twice" in run("diff", *arguments, arguments[-1]).said
    assert "on both sides" in run("diff", *arguments, arguments[1]).said
    arguments[-1].write_text("app;main;parse 24000\n")
    assert re.search(r"after4' weighs 2\d% of", run("diff", *arguments, "--strict", status=1).said)


def test_other_events_and_units_are_refused(tmp_path):
    cycles, clock = (capture(tmp_path / event, {"f": 5}, event=event, period=9) for event in ("cycles", "cpu-clock"))
    counted = tmp_path / "counted"
    counted.write_text(re.sub(r": +9 ", ": ", cycles.read_text()))
    threads = CORPORA / "jstack-21.txt"
    for other, words in ((clock, "'cycles' in"), (counted, "different units"), (threads, "cannot compare")):
        said = run("diff", "--before", cycles, "--after", cycles, other, status=1).said
        assert words in said and other.name in said


def test_all_repetitions_count_the_first_ones_event(tmp_path):
    texts = [sample("f", event="cycles", period=7), sample("g", event="faults", period=100)]
    (tmp_path / "a").write_text("".join(texts))
    (tmp_path / "b").write_text("".join(reversed(texts)))
    assert judge([tmp_path / "a", tmp_path / "b"])["total"]["after"] == 7
    assert judge([tmp_path / "b", tmp_path / "a"])["total"]["after"] == 100


@pytest.mark.parametrize("arguments, words", [
    ("--before a", "both sides"), ("--before --after a", "name its files"),
    ("a --before b --after c", "'a' is on no side"),
    ("--before a -q b --after c", "'b' is on no side"), ("a b c --fail-above 3", "both sides"),
    ("a b --confidence 0.99", "at least 50"), ("a b --confidence 100", "below 100"),
    ("a b --fail-above -3", "as in 3%"),
    ("--before a --after b --format folded", "cannot be written"), ("--before - --after -", "only once")])
def test_wrong_usage(arguments, words):
    assert words in run("diff", *arguments.split(), status=2).said


def test_the_sides_may_come_in_any_order_and_old_abbreviations_stay(sides):
    arguments = sides(changed({"parse": 40000}))
    assert judge(arguments[6:] + arguments[:6], status=4) == judge(arguments, status=4)
    assert run("diff", "--con", "--b", "/", arguments[1], arguments[2]).stdout == run("diff", *arguments[1:3]).stdout


def test_the_picture_colours_only_what_was_found(sides):
    arguments = sides(changed({"save": 20000}, renamed("lex", "scan")), common=0.1)
    fills = {frame.name: frame.fill for frame in frames_of(run("diff", *arguments, "--format=svg").stdout)}
    assert {name for name, fill in fills.items() if fill != GREY} == {"save", "lex", "scan"}
    assert fills["lex"] == fills["scan"] != fills["save"]


def test_names_stay_text(sides, tmp_path):
    names = ["a|b`c\\|", "@all [x](y) *z*", "=cmd,\""]
    names += [name.decode(errors="surrogateescape") for name in HOSTILE_NAMES]
    arguments = sides(changed(dict.fromkeys(names, 3000)))
    for suffix in ("md", "csv", "json", "svg"):
        run("diff", *arguments, "--fail-above=3", "-o", tmp_path / f"out.{suffix}", status=4)
    markdown = (tmp_path / "out.md").read_text()
    rows = [line.split("|") for line in markdown.splitlines() if line.startswith("|")]
    assert {len(row) for row in rows} == {10} and "<script" not in markdown and "\x1b" not in markdown
    assert {f" <code>{names[0]}</code> ", f" `{names[1]}` "} <= {html.unescape(row[-2]) for row in rows}
    assert "'=cmd,\"" in [row["function"] for row in csv.DictReader((tmp_path / "out.csv").open())]
    assert names[0] in marked(json.loads((tmp_path / "out.json").read_text()), "fails")
    assert names[0] in [frame.name for frame in frames_of((tmp_path / "out.svg").read_bytes())]
    assert b"\x1b" not in run("diff", *arguments).stdout
