#!/usr/bin/env python3
"""How often `foldstack bursts` raises a false alarm and misses a burst, and what it costs beside folding."""
import argparse
import json
import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, fields
from pathlib import Path

from burst_captures import SERVICES, Burst, capture
from measure import FOLDSTACK, ROOT, Contender, compare

EDGE_TOLERANCE = 0.02


@dataclass
class Score:
    steady: int = 0  # captures
    false_alarms: int = 0  # those of them in which anything is reported
    planted: int = 0  # bursts
    missed: int = 0  # or found under another name
    off: int = 0  # found, with an edge that is too far off
    others: int = 0  # reported besides
    faults: list[str] = field(default_factory=list)

    def add(self, other: "Score") -> None:
        for member in fields(self):
            setattr(self, member.name, getattr(self, member.name) + getattr(other, member.name))


def find(*arguments: str | Path, text: str = "") -> list[Burst]:
    output = subprocess.run([FOLDSTACK, "bursts", "-q", "-j1", "--format=json", *arguments], input=text, text=True,
                            stdout=subprocess.PIPE, check=True).stdout
    return [Burst(burst["function"], burst["start"], burst["end"])
            for burst in json.loads(output)["inputs"][0]["bursts"]]


def score_steady(name: str, found: list[Burst]) -> Score:
    return Score(steady=1, false_alarms=bool(found), faults=[f"{name}: false alarm {burst}" for burst in found])


def score_planted(name: str, found: list[Burst], planted: list[Burst]) -> Score:
    score, rest = Score(planted=len(planted)), list(found)
    for burst in planted:
        match = next((other for other in rest if other.function == burst.function
                      and other.start < burst.end and burst.start < other.end), None)
        if not match:
            score.add(Score(missed=1, faults=[f"{name}: missed {burst}"]))
            continue
        rest.remove(match)
        if max(abs(match.start - burst.start), abs(match.end - burst.end)) > EDGE_TOLERANCE:
            score.add(Score(off=1, faults=[f"{name}: {burst} found as {match}"]))
    score.add(Score(others=len(rest), faults=[f"{name}: also {burst}" for burst in rest]))
    return score


def try_service(name: str, samples: int, seed: int) -> Score:
    """Three steady captures to one with bursts, until they have so many samples."""
    service, score = SERVICES[name], Score()
    for number in range(max(int(samples / (service.seconds * service.rate * service.threads)), 4)):
        has_bursts = number % 4 == 3
        text, planted = capture(service, seed + number, has_bursts)
        found, label = find(text=text), f"seed {seed + number}"
        score.add(score_planted(label, found, planted) if has_bursts else score_steady(label, found))
    return score


def try_recordings(seconds: float, threads: int, rate: int, seed: int) -> Score:
    """Half of the time goes to short steady recordings, a sixth to a long one, and the rest to one with bursts."""
    score = Score()
    with tempfile.TemporaryDirectory() as folder:
        program, data = Path(folder) / "busy_service", Path(folder) / "perf.data"
        subprocess.run(["gcc", "-O2", "-fno-omit-frame-pointer", "-pthread", "-o", program,
                        ROOT / "bench/busy_service.c"], check=True)

        def record(length: float, number: int, *words: str) -> list[Burst]:
            output = subprocess.check_output(
                ["perf", "record", "-q", "-N", "-B", "--no-bpf-event", "-k", "mono", "-e", "cpu-clock", "-F", str(rate),
                 "-g", "-o", data, program, str(length), str(threads), str(seed + number), *words], text=True)
            return [Burst(name, float(start), float(end)) for name, start, end in map(str.split, output.splitlines())]

        for number, length in enumerate([1.0] * int(seconds / 2) + [seconds / 6]):
            record(length, number)
            score.add(score_steady(f"recording {number}", find(data)))
        planted = record(seconds / 3, 1000, "bursts")
        score.add(score_planted("recording with bursts", find(data), planted))
    return score


def show(name: str, score: Score, is_verbose: bool) -> None:
    print(f"{name:34}{score.steady:8}{score.false_alarms:14}{score.planted:9}{score.missed:8}{score.off:11}"
          f"{score.others:8}", flush=True)
    for fault in score.faults[:8] * is_verbose:
        print(f"    {fault}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=900_000, help="generated for each kind of service")
    parser.add_argument("--seconds", type=float, default=80, help="of real recordings, which need perf and gcc")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", default="", metavar="WORDS", help="generate the services with these in their name")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--time", type=Path, metavar="INPUT", help="also time bursts beside folding")
    parser.add_argument("--verbose", action="store_true", help="list the first faults")
    options = parser.parse_args()

    print(f"{'':34}{'steady':>8}{'false alarms':>14}{'planted':>9}{'missed':>8}{'edges off':>11}{'others':>8}")
    names, total = [name for name in SERVICES if options.only in name and options.samples], Score()
    with ProcessPoolExecutor(options.jobs) as pool:
        scores = pool.map(try_service, names, [options.samples] * len(names), [options.seed] * len(names))
        for name, score in zip(names, scores):
            show(name, score, options.verbose)
            total.add(score)
    show("all generated", total, False)
    for threads, rate in [(2, 999), (6, 499)] * bool(options.seconds):
        show(f"recorded, {threads} threads, {rate} Hz",
             try_recordings(options.seconds / 2, threads, rate, options.seed), options.verbose)
    if options.time:
        compare(options.time.name, options.time.stat().st_size,
                [Contender(f"foldstack {command}", [FOLDSTACK, command, str(options.time)])
                 for command in ("collapse", "bursts")], 5)


if __name__ == "__main__":
    main()
