"""Queries on a batch's folder, beside folding its archive again."""
import argparse
import gzip
import itertools
import json
import random
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from inputs import write_once
from measure import FOLDSTACK, Check, Contender, compare

HOSTS, CAPTURES, SAMPLES, STACKS, FUNCTIONS = 100, 500, 400, 20000, 3000
LAYOUT = "--layout={date}/{host}/*"


def draw_stacks(chance: random.Random) -> list[list[int]]:
    """Those of one program: each leaves an earlier one somewhere, and goes on for a few calls."""
    stacks = [[0, 1]]
    while len(stacks) < STACKS:
        callers = chance.choice(stacks)
        stacks.append(callers[:chance.randint(max(len(callers) - 3, 1), len(callers))]
                      + chance.choices(range(FUNCTIONS), k=chance.randint(1, 4)))
    chance.shuffle(stacks)
    return stacks


def write_captures(folder: Path) -> list[tuple[Path, int, Counter[str]]]:
    """Each is a draw of its own from the stacks. Returns its path, its size as text and its samples by leaf."""
    chance, captures = random.Random(1), []
    stacks, odds = draw_stacks(chance), list(itertools.accumulate(1 / rank for rank in range(1, STACKS + 1)))
    lines = [f"\t{0x400000 + 64 * number:16x} shop::step{number}+0x1c (/srv/lib{number % 9}.so)\n"
             for number in range(FUNCTIONS)]
    folder.mkdir(exist_ok=True)
    for number in range(CAPTURES):
        drawn = chance.choices(stacks, cum_weights=odds, k=SAMPLES)
        text = "".join(f"shop {number + 1} [000] {100 + tick / 100:.6f}: {chance.randint(9, 11) * 999331} cycles: \n"
                       + "".join(lines[function] for function in reversed(stack)) + "\n"
                       for tick, stack in enumerate(drawn)).encode()
        captures.append((write_once(folder / f"{number}.gz", map(gzip.compress, [text])), len(text),
                         Counter(f"shop::step{stack[-1]}" for stack in drawn)))
    return captures


def link_archive(captures: list[tuple[Path, int, Counter[str]]], files: int, folder: Path) -> tuple[int, Counter[str]]:
    """Returns its size as text, and its samples by leaf."""
    chance, size, leaves = random.Random(2), 0, Counter[str]()
    for index in range(files):
        source, text_size, own = chance.choice(captures)
        path = folder / f"day{index // HOSTS}" / f"web{index % HOSTS}" / "perf.gz"
        size += text_size
        leaves.update(own)
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(source)
    return size, leaves


def has_samples(key: str, want: Counter[str]) -> Check:
    def check(lines: Iterable[bytes]) -> str | None:
        got = Counter[str]()
        for row in json.loads(b"".join(lines))["rows"]:
            got[row[key]] += row["samples"]
        return None if got == want else "its rows are wrong"
    return check


def state_size(out: Path) -> int:
    return sum(path.stat().st_size for path in (out / ".state").rglob("*") if path.is_file())


def compare_queries(arguments: argparse.Namespace, captures: list[tuple[Path, int, Counter[str]]], files: int,
                    folds_in_turns: bool) -> float:
    """Returns the seconds of a report."""
    archive, out = arguments.folder / f"fleet-{files}", arguments.folder / "fleet-out"
    size, leaves = link_archive(captures, files, archive)
    hosts = Counter(f"web{index % HOSTS}" for index in range(files))
    batch = ["batch", str(archive), LAYOUT, "-q", "-o"]
    report = [FOLDSTACK, "report", str(out), "--format=json"]
    shutil.rmtree(out, ignore_errors=True)
    subprocess.run([FOLDSTACK, *batch, out], check=True)
    contenders = [
        Contender("report", report, has_samples("symbol", leaves)),
        Contender("report --children", [*report, "--children"], has_samples("symbol", leaves)),
        Contender("report -s host", [*report, "--sort=host"],
                  has_samples("host", Counter({host: count * SAMPLES for host, count in hosts.items()}))),
        Contender("flamegraph", [FOLDSTACK, "flamegraph", str(out)]),
        Contender("batch, with nothing new", [FOLDSTACK, *batch, str(out)])]
    again = arguments.folder / "fleet-again"
    if folds_in_turns:
        contenders.append(Contender("folding the archive again", [FOLDSTACK, *batch, str(again)],
                                    prepare=lambda: shutil.rmtree(again, ignore_errors=True)))
    compare(f"{files} files", size, contenders, arguments.rounds)
    print(f"  the state takes {state_size(out) / 1e6:.1f} MB")
    for binary in arguments.files if folds_in_turns else []:
        shutil.rmtree(again, ignore_errors=True)
        subprocess.run([binary.absolute(), *batch, again], check=True)
        print(f"  that of {binary} takes {state_size(again) / 1e6:.1f} MB")
    return contenders[0].seconds


def bench_folder(arguments: argparse.Namespace) -> None:
    """--size is the number of files. A FILE is another foldstack, whose state's size is told too."""
    files, captures = arguments.size or 10000, write_captures(arguments.folder / "fleet-captures")
    few, many = (compare_queries(arguments, captures, files * factor, factor == 1) for factor in (1, 10))
    print(f"\nA report on ten times the files takes {many / few:.1f} times as long.")
