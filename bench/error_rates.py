#!/usr/bin/env python3
"""Measures how often `foldstack diff --fail-above 3%` fails a job: with the same build on both sides, and with one
function slower or faster. Each suite makes a pool of repetitions once and draws many comparisons from it, so the
comparisons are not independent, and a rate is less sure than their number suggests."""
import argparse
import csv
import math
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from measure import FOLDSTACK, ROOT, Contender, compare
from repetitions import PROGRAMS, GeneratedPool, Noise, RecordedPool, Sides

NOISES = {"3% for all": Noise(0.03, 0), "3% for each": Noise(0, 0.03), "both": Noise(0.03, 0.03),
          "10% for all, 1% to 15% for each": Noise(0.1, 0.04, unlikeness=0.7)}
CASES = {"same build": 100, "20% slower": 120, "20% faster": 80}


class Result(NamedTuple):
    fails: bool
    first: str  # the first function, if its own weight was found to rise


def verdict(sides: Sides) -> subprocess.CompletedProcess[str]:
    done = subprocess.run([FOLDSTACK, "diff", "-q", "--format=csv", "--weight=samples", "--fail-above=3%",
                           "--before", *sides[0], "--after", *sides[1]], stdout=subprocess.PIPE, text=True)
    if done.returncode not in (0, 4):
        raise SystemExit(f"foldstack ends with status {done.returncode}")
    return done


def judge(sides: Sides) -> Result:
    done = verdict(sides)
    _, first = csv.DictReader(done.stdout.split("\n", 3)[:3])
    return Result(done.returncode == 4, first["function"] if first["found"] == "true" else "")


def print_rates(title: str, draw: Callable[[int, int], Sides], function: str, trials: int) -> None:
    """A slower function counts only if it comes first."""
    for count in (3, 5):
        rates = []
        for work in CASES.values():
            results = [judge(draw(count, work)) for _ in range(trials)]
            rates.append(sum(fails and (work <= 100 or first == function) for fails, first in results) / trials)
        print(f"| {title} | {count} | {' | '.join(f'{rate:.1%}' for rate in rates)} |", flush=True)


def print_heading(*cells: str) -> None:
    print(f"\n| {' | '.join(cells)} |\n|---{'|--:' * (len(cells) - 1)}|", flush=True)


def generated(arguments: argparse.Namespace, scratch: Path) -> None:
    print_heading("Generated, speed varies by", "Repetitions", *CASES)
    for title, noise in NOISES.items():
        pool = GeneratedPool(noise, arguments.samples, scratch, random.Random(arguments.seed))
        print_rates(title, partial(pool.draw, 0.25), pool.FUNCTION, arguments.trials)


def real(arguments: argparse.Namespace, scratch: Path) -> None:
    pools = {name: RecordedPool(program, (arguments.pool or scratch) / name, random.Random(arguments.seed))
             for name, program in PROGRAMS.items()}
    for name, pool in pools.items():
        pool.record(arguments.seconds / len(pools))
        print(f"{name}: {pool.describe()}", flush=True)
    print_heading("Recorded", "Repetitions", *CASES)
    for name, pool in pools.items():
        print_rates(name, pool.draw, pool.program.function, arguments.trials)


def detectable(pool: GeneratedPool, share: float, count: int) -> int:
    """In percent: what the verdict says it would find 9 times in 10, as the median of some comparisons."""
    claims = []
    for _ in range(21):
        rows = csv.DictReader(verdict(pool.draw(share, count, 100)).stdout.splitlines())
        claims.append(next(float(row["detectable"]) for row in rows if row["function"] == pool.FUNCTION))
    return math.ceil(statistics.median(claims))


def smallest(arguments: argparse.Namespace, scratch: Path) -> None:
    pool = GeneratedPool(NOISES["both"], arguments.samples, scratch, random.Random(arguments.seed))
    counts = (3, 5, 10, 20)
    sizes: dict[tuple[float, int], int] = {}
    print_heading("Share", *(f"{count} a side" for count in counts))
    for share in (0.25, 0.1, 0.03, 0.01):
        sizes |= {(share, count): detectable(pool, share, count) for count in counts}
        print(f"| {share:.0%} | {' | '.join(f'{sizes[share, count]}%' for count in counts)} |", flush=True)
    found = [judge(pool.draw(share, count, 100 + size)).first == pool.FUNCTION
             for (share, count), size in sizes.items() for _ in range(max(arguments.trials // len(sizes), 1))]
    print(f"\nSlowdowns of these sizes were found, and first, in {sum(found)} of {len(found)} comparisons.")


def speed(arguments: argparse.Namespace, scratch: Path) -> None:
    pool = RecordedPool(PROGRAMS["rows"], (arguments.pool or scratch) / "rows", random.Random(0))
    pool.record(0)
    texts = GeneratedPool(NOISES["both"], arguments.samples, scratch, random.Random(0)).draw(0.25, 20, 100)
    for title, paths in (("recordings", pool.recordings()[:40]), ("folded files", texts[0] + texts[1])):
        files = list(map(str, paths))
        compare(f"{len(files)} {title}", sum(path.stat().st_size for path in paths), [
            Contender("fold", [FOLDSTACK, *files]),
            Contender("verdict", [FOLDSTACK, "diff", "--before", *files[::2], "--after", *files[1::2]])], rounds=9)


SUITES = {"real": real, "generated": generated, "smallest": smallest, "speed": speed}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--trials", type=int, default=500, help="comparisons for each rate")
    parser.add_argument("--seconds", type=float, default=120, help="how long to record")
    parser.add_argument("--pool", type=Path, help="keep the recordings here, or use those that are there")
    parser.add_argument("--samples", type=int, default=20000, help="of a generated repetition")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    if not Path(FOLDSTACK).exists():
        subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        SUITES[arguments.suite](arguments, Path(scratch))
    return 0


if __name__ == "__main__":
    sys.exit(main())
