"""Pools of repetitions for error_rates.py, generated or recorded, from which comparisons are drawn."""
import math
import statistics
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from typing import NamedTuple

from measure import FOLDSTACK, ROOT, summarise

Sides = tuple[list[Path], list[Path]]


class Noise(NamedTuple):
    """Standard deviations of the speed from run to run."""
    common: float
    each: float
    unlikeness: float = 0  # of the logarithm of `each`, between functions


def poisson(random: Random, mean: float) -> int:
    if mean > 100:
        return max(round(random.gauss(mean, math.sqrt(mean))), 0)
    count, elapsed = 0, random.expovariate(1)
    while elapsed < mean:
        count, elapsed = count + 1, elapsed + random.expovariate(1)
    return count


class GeneratedPool:
    """Folded profiles of 1,000 functions in 30 modules. The nth has a share in proportion to 1/n, except for the one
    that changes."""
    FUNCTION = "changed"
    SIZE = 300

    def __init__(self, noise: Noise, samples: int, folder: Path, random: Random):
        self.noise, self.samples, self.folder, self.random = noise, samples, folder, random
        self.noises = [noise.each * random.lognormvariate(0, noise.unlikeness) for _ in range(999)]
        self.pools: dict[float, list[tuple[float, str]]] = {}

    def others(self, share: float) -> tuple[float, str]:
        """A repetition's pace, and its text without the function that changes."""
        pace = self.random.lognormvariate(0, self.noise.common)
        scale = pace * self.samples * (1 - share) / sum(1 / rank for rank in range(1, 1000))
        counts = (poisson(self.random, scale / rank * self.random.lognormvariate(0, noise))
                  for rank, noise in enumerate(self.noises, 1))
        lines = (f"main;module{index % 30};f{index} {count}\n" for index, count in enumerate(counts) if count)
        return pace, "".join(lines)

    def draw(self, share: float, count: int, work: int) -> Sides:
        """After, the function that had this share does `work` percent of its work."""
        if share not in self.pools:
            self.pools[share] = [self.others(share) for _ in range(self.SIZE)]
        paths = [self.folder / f"{index}.folded" for index in range(2 * count)]
        for index, (pace, text) in enumerate(self.random.sample(self.pools[share], 2 * count)):
            mean = self.samples * share * pace * self.random.lognormvariate(0, self.noise.each)
            weight = poisson(self.random, mean * (work / 100 if index >= count else 1))
            paths[index].write_text(f"{text}main;module0;{self.FUNCTION} {weight}\n")
        return paths[:count], paths[count:]


class Program(NamedTuple):
    source: Path
    function: str  # its argument is the percentage of the usual work that this does


PROGRAMS = {"stages": Program(ROOT / "bench/recorded/stages.c", "checksum"),
            "rows": Program(ROOT / "bench/recorded/rows.py", "adler32_z")}


class RecordedPool:
    """Turns of four recordings each. They are folded once, with a sample's weight as 1, since reading the symbols
    for each comparison anew would take most of the time."""
    TURN = (100, 120, 100, 80)
    FEWEST_TURNS = 10
    SPARE_TURNS = 3

    def __init__(self, program: Program, folder: Path, random: Random):
        self.program, self.folder, self.random = program, folder, random
        self.turns: list[list[Path]] = []

    def recordings(self) -> list[Path]:
        return sorted(self.folder.glob("*.data"))

    def command(self) -> list[str]:
        if self.program.source.suffix == ".py":
            return [sys.executable, str(self.program.source)]
        binary = self.folder / self.program.source.stem
        subprocess.run(["cc", "-O1", "-fno-omit-frame-pointer", self.program.source, "-o", binary], check=True)
        return [str(binary.resolve())]

    def record(self, seconds: float) -> None:
        if not self.recordings():
            self.folder.mkdir(parents=True, exist_ok=True)
            command, end, turn = self.command(), time.monotonic() + seconds, 0
            while turn < self.FEWEST_TURNS or time.monotonic() < end:
                for step, work in enumerate(self.TURN):
                    subprocess.run(["perf", "record", "-qgNB", "--no-bpf-event", "-F4000", "-o",
                                    self.folder / f"{turn:04}-{step}.data", *command, str(work)],
                                   check=True, stdout=subprocess.DEVNULL)
                turn += 1
        paths = [path.with_suffix(".folded") for path in self.recordings()]
        for path in paths:
            if not path.exists():
                subprocess.run([FOLDSTACK, "-q", "--weight=samples", path.with_suffix(".data"), "-o", path], check=True)
        self.turns = [paths[first:first + 4] for first in range(0, len(paths) - 3, 4)]

    def describe(self) -> str:
        texts = [turn[step].read_bytes().splitlines() for turn in self.turns for step in (0, 2)]
        totals = [summarise(lines).weight for lines in texts]
        own = summarise(line for lines in texts for line in lines if f";{self.program.function} ".encode() in line)
        return (f"{4 * len(self.turns)} recordings of {statistics.mean(totals):.0f} samples, which vary by "
                f"{statistics.stdev(totals) / statistics.mean(totals):.1%}; "
                f"{self.program.function} has {own.weight / sum(totals):.0%}")

    def draw(self, count: int, work: int) -> Sides:
        """From turns close in time, as a job would record them. Each gives one repetition to each side."""
        first = self.random.randrange(len(self.turns) - count - self.SPARE_TURNS + 1)
        before, after = [], []
        for index in sorted(self.random.sample(range(first, first + count + self.SPARE_TURNS), count)):
            same, other = self.random.sample([0, 2], 2)
            before.append(self.turns[index][same])
            after.append(self.turns[index][other if work == 100 else self.TURN.index(work)])
        return before, after
