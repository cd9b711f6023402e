#!/usr/bin/env python3
"""How often `foldstack trend` raises a false alarm and misses a change, on archives from fleet_archive.c, and what it
costs beside folding the archive again."""
import argparse
import datetime
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypedDict

from measure import FOLDSTACK, ROOT, Contender, compare

Settings = dict[str, float]
LAYOUT = "--layout={date}/{host}/*"
TREND = ["--over=date", "--by=host", "--format=json"]

USUAL: Settings = {"of_host": 0.3, "of_file": 0.1, "of_day": 0.05, "of_weekend": 0.15, "lengths": 0.3, "missing": 0.03}
FLEETS: dict[str, Settings] = {
    "plain": {},
    "usual": USUAL,
    "hosts come and go": {**USUAL, "churn": 0.6},
    "regions have their own days": {**USUAL, "of_group": 0.1},
    "a day's noise lasts": {**USUAL, "memory": 0.6},
    "hosts wander": {**USUAL, "of_day": 0, "of_drift": 0.1, "memory": 0.7},
    "hosts wander slowly": {**USUAL, "of_day": 0, "of_drift": 0.1, "memory": 0.95},
    "incidents": {**USUAL, "spikes": 0.002},
    "files vary by 25%": {**USUAL, "of_file": 0.25},
    "files vary by 40%": {**USUAL, "of_file": 0.4},
    "2,000 samples": {**USUAL, "samples": 2000},
    "500 samples": {**USUAL, "samples": 500},
    "1,000 functions": {**USUAL, "functions": 1000},
}
DOUBLING: Settings = {"factor": 2, "changed_hosts": 4, "since": 20}
CHANGES: dict[str, Settings] = {
    "doubles on 1 host": {"changed_hosts": 1},
    "doubles on 16 hosts": {"changed_hosts": 16},
    "halves on 4 hosts": {"factor": 0.5},
    "rises by 50% on 4 hosts": {"factor": 1.5},
    "rises by 25% on all hosts": {"factor": 1.25, "changed_hosts": 20},
    "doubles on 4 hosts, for the last 2 days": {"since": 28},
    "doubles on 4 hosts, over 20 days": {"since": 10, "ramp": 20},
    "has 20%, and triples on 4 hosts": {"share": 0.2, "factor": 3},
}


class Change(TypedDict):
    function: str
    since: str
    where: list[str]


class Workshop:
    def __init__(self, folder: Path) -> None:
        self.generator, self.archive, self.out = folder / "fleet_archive", folder / "archive", folder / "out"
        subprocess.run(["cc", "-O2", ROOT / "bench/fleet_archive.c", "-o", self.generator, "-lm"], check=True)

    def batch(self, out: Path) -> list[str]:
        return [FOLDSTACK, "batch", "-q", str(self.archive), LAYOUT, "-o", str(out)]

    def make(self, settings: Settings) -> None:
        for folder in (self.archive, self.out):
            shutil.rmtree(folder, ignore_errors=True)
        self.archive.mkdir()
        subprocess.run([self.generator, self.archive, *(f"{key}={value}" for key, value in settings.items())],
                       check=True)
        subprocess.run(self.batch(self.out), check=True)

    def changes(self, settings: Settings) -> list[Change]:
        self.make(settings)
        found: list[Change] = json.loads(subprocess.check_output([FOLDSTACK, "trend", self.out, *TREND]))["changes"]
        return found


def score(changes: list[Change], settings: Settings, spare_days: int = 0) -> tuple[bool, bool, bool]:
    """Whether the planted function comes first, with its day, and with its hosts. A ramp's day may be off by a
    quarter of its length."""
    if not changes or changes[0]["function"] != "planted":
        return False, False, False
    day = (datetime.date.fromisoformat(changes[0]["since"]) - datetime.date(2026, 1, 1)).days
    return (True, abs(day - settings["since"]) <= settings.get("ramp", 1) / 4 + spare_days,
            changes[0]["where"] == [f"web{host}" for host in range(int(settings["changed_hosts"]))])


def percentages(trials: Sequence[tuple[bool, ...]]) -> str:
    return " | ".join(f"{100 * sum(column) / len(trials):.3g}%" for column in zip(*trials))


def rates(workshop: Workshop, arguments: argparse.Namespace) -> None:
    def seeded(title: str, settings: Settings) -> list[Settings]:
        seeds = range(arguments.seed, arguments.seed + arguments.trials)
        return [{**settings, "seed": seed} for seed in seeds if not arguments.only or title in arguments.only]

    print("| Fleet | False alarm | First | Its day | Its hosts |\n|---|--:|--:|--:|--:|", flush=True)
    for title, fleet in FLEETS.items():
        if trials := [(bool(workshop.changes(settings)), *score(workshop.changes({**settings, **DOUBLING}), DOUBLING))
                      for settings in seeded(title, fleet)]:
            print(f"| {title} | {percentages(trials)} |", flush=True)
    print("\n| The function | First | Its day | Its hosts |\n|---|--:|--:|--:|", flush=True)
    for title, change in CHANGES.items():
        if scores := [score(workshop.changes(settings), settings)
                      for settings in seeded(title, {**USUAL, **DOUBLING, **change})]:
            print(f"| {title} | {percentages(scores)} |", flush=True)


def speed(workshop: Workshop, arguments: argparse.Namespace) -> None:
    def check(lines: Iterable[bytes]) -> str | None:
        """Chance can move the day by one, which the suite of rates counts."""
        changes = json.loads(b"".join(lines))["changes"]
        return None if all(score(changes, settings, spare_days=1)) else "it misses the change"

    again, seconds = workshop.out.with_name("again"), []
    for files in arguments.files:
        settings = {**USUAL, **DOUBLING, "missing": 0, "days": 100, "hosts": files // 100, "since": 70,
                    "functions": 3000, "samples": 3000}
        workshop.make(settings)
        trend, out = [FOLDSTACK, "trend", str(workshop.out), *TREND], str(workshop.out)
        timed = compare(f"{files} files", sum(path.stat().st_size for path in workshop.archive.glob("*/*/*")), [
            Contender("trend", trend, check),
            Contender("trend within 64M", [*trend, "--memory-limit=64M"], check),
            Contender("diff", [FOLDSTACK, "diff", out, "--before-where=date<2026-03", "--after-where=date>=2026-03"]),
            Contender("fold again", workshop.batch(again), prepare=lambda: shutil.rmtree(again, ignore_errors=True)),
        ], arguments.rounds)
        seconds.append(timed[0].seconds)
    print(f"\nThe last trend takes {seconds[-1] / seconds[0]:.1f} times as long as the first.")


SUITES = {"rates": rates, "speed": speed}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("--trials", type=int, default=200, help="archives for each rate")
    parser.add_argument("--seed", type=int, default=1, help="of the first archive")
    parser.add_argument("--only", action="append", metavar="ROW", help="measure only the rates of this row")
    parser.add_argument("--files", type=int, nargs="+", default=[10000, 100000], help="of the archives that are timed")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    if not Path(FOLDSTACK).exists():
        subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        SUITES[arguments.suite](Workshop(Path(scratch)), arguments)
    return 0


if __name__ == "__main__":
    sys.exit(main())
