#!/usr/bin/env python3
"""Builds two git revisions, runs them in turns, and fails where the newer is slower beyond the noise, needs more
memory or prints something else. Where it is slower, `foldstack diff` names the functions."""
import argparse
import math
import shutil
import statistics
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path
from typing import NamedTuple

from measure import FOLDSTACK, ROOT, Contender, summary_of, time_once
from readers import OPTIONS, reader_inputs

TIME_MARGIN = 1.03
MEMORY_MARGIN, MEMORY_SLACK = 1.1, 2e6
# How often two equal programs may fail by chance, per input.
FALSE_ALARMS = 0.002


class Run(NamedTuple):
    seconds: float
    peak_bytes: int


def build(revision: str, folder: Path) -> Path:
    commit = subprocess.check_output(["git", "rev-parse", "--verify", f"{revision}^{{commit}}"], cwd=ROOT, text=True)
    tree = folder / commit.strip()
    if not (tree / "build/foldstack").exists():
        tree.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", tree.name], cwd=ROOT)
        subprocess.run(["tar", "-x", "-C", tree], input=archive, check=True)
        subprocess.run([tree / "scripts/run", "--version"], check=True)
    return tree / "build/foldstack"


def run_once(command: list[str]) -> Run:
    contender = Contender("", command)
    time_once(contender)
    return Run(contender.seconds, contender.peak_bytes)


def faults(old: list[Run], new: list[Run]) -> list[str]:
    """A sign test: noise makes either the slower of a pair equally often."""
    ratios = [after.seconds / before.seconds for before, after in zip(old, new)]
    slower = sum(ratio > 1 for ratio in ratios)
    chance = sum(math.comb(len(ratios), wins) for wins in range(slower, len(ratios) + 1)) / 2 ** len(ratios)
    least, most = min(run.peak_bytes for run in new), max(run.peak_bytes for run in old)
    return [*(["slower"] if chance < FALSE_ALARMS and statistics.median(ratios) > TIME_MARGIN else []),
            *(["more memory"] if least > most * MEMORY_MARGIN + MEMORY_SLACK else [])]


def explain(commands: list[list[str]], rounds: int) -> str:
    """Records both commands in turns, and returns the verdict on their functions."""
    if not shutil.which("perf"):
        return "perf is not on PATH, so the slower functions are not named"
    with tempfile.TemporaryDirectory() as folder:
        paths = [[f"{folder}/{side}-{number}.data" for number in range(rounds)] for side in ("old", "new")]
        for number in range(rounds):
            for side in (number % 2, 1 - number % 2):
                done = subprocess.run(["perf", "record", "-gNB", "--no-bpf-event", "-o", paths[side][number],
                                       *commands[side]], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
                if done.returncode:
                    return f"perf cannot record, so the slower functions are not named:\n{done.stderr}"
        # Clones such as parse.lto_priv.0 are numbered anew in each build.
        return subprocess.run([FOLDSTACK, "diff", "-q", "--strip-ids", "--limit=10", "--before", *paths[0],
                               "--after", *paths[1]], stdout=subprocess.PIPE, text=True).stdout


def compare(name: str, commands: list[list[str]], rounds: int) -> bool:
    is_same = summary_of(commands[0]) == summary_of(commands[1])
    runs: list[list[Run]] = [[], []]
    for number in range(rounds):
        for side in (number % 2, 1 - number % 2):
            runs[side].append(run_once(commands[side]))
    found = faults(*runs) + ([] if is_same else ["other output"])
    figures = (f"{statistics.median(run.seconds for run in side):9.3f} s"
               f"{max(run.peak_bytes for run in side) / 1e6:6.0f} MB" for side in runs)
    print(f"{name:16}{''.join(figures)}  {', '.join(found)}", flush=True)
    if "slower" in found:
        print(textwrap.indent(explain(commands, rounds), "    "), flush=True)
    return not found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("old")
    parser.add_argument("new")
    parser.add_argument("files", nargs="*", type=Path, help="inputs in place of the generated ones")
    parser.add_argument("--size", type=int, default=200, help="of a generated input, in MB")
    parser.add_argument("--rounds", type=int, default=21)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", help="where builds and inputs are kept")
    arguments = parser.parse_intermixed_args()
    if 2 ** -arguments.rounds >= FALSE_ALARMS:
        parser.error("so few rounds cannot tell a slowdown from noise")

    subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    programs = [build(revision, arguments.folder) for revision in (arguments.old, arguments.new)]
    inputs = {str(path): path for path in arguments.files} or reader_inputs(arguments.size, arguments.folder)
    print(f"{'':16}{arguments.old:>20}{arguments.new:>20}")
    passed = [compare(name, [[str(program), *OPTIONS, str(path)] for program in programs], arguments.rounds)
              for name, path in inputs.items()]
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main())
