"""How folding grows with its input, and what more cores would give."""
import argparse
import re
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from folding import captures
from inputs import write_once
from measure import FOLDSTACK, Contender, Summary, compare, same_text, same_weight
from readers import OPTIONS, reader_inputs
from shapes import write_shape

PARTS = 32
STAGE = re.compile(r"^(read, parse|merge|sort, write) +([\d.]+) s\n(?:  parallel +([\d.]+) s)?", re.MULTILINE)


def serial_shares(path: Path, options: Sequence[str]) -> dict[str, float]:
    """On one thread, whatever --stats does not call parallel is serial."""
    start = time.perf_counter()
    stats = subprocess.run([FOLDSTACK, "-j1", "--stats", *options, path], stdout=subprocess.DEVNULL,
                           stderr=subprocess.PIPE, text=True, check=True).stderr
    total, stages = time.perf_counter() - start, STAGE.findall(stats)
    shares = {name: (float(seconds) - float(parallel or 0)) / total for name, seconds, parallel in stages}
    return {**shares, "start, exit": 1 - sum(float(seconds) for _, seconds, _ in stages) / total}


def median_shares(path: Path, rounds: int, options: Sequence[str] = ()) -> dict[str, float]:
    runs = (serial_shares(path, options) for _ in range(rounds))
    return sorted(runs, key=lambda shares: sum(shares.values()))[rounds // 2]


def speedup(serial: float, cores: int) -> float:
    """By Amdahl's law."""
    return 1 / (serial + (1 - serial) / cores)


def print_serial_share(path: Path, rounds: int) -> None:
    median = median_shares(path, rounds)
    serial = sum(median.values())
    print(f"  serial: {serial:.1%} ({'; '.join(f'{name} {share:.1%}' for name, share in median.items())})")
    print(f"  which allows {speedup(serial, 16):.1f} times one core on 16, and {speedup(serial, 64):.1f} on 64")


def bench_serial(arguments: argparse.Namespace) -> None:
    """For one input of each format, or for the named files."""
    inputs = {path.name: path for path in arguments.files}
    options = [] if inputs else OPTIONS
    inputs = inputs or reader_inputs(arguments.size or 200, arguments.folder, ["ordinary"])
    print(f"{'':20}{'serial':>8}{'reading':>9}{'16 cores':>10}{'64 cores':>10}")
    for name, path in inputs.items():
        shares = median_shares(path, arguments.rounds, options)
        serial = sum(shares.values())
        print(f"{name:20}{serial:8.1%}{shares['read, parse']:9.1%}"
              f"{speedup(serial, 16):10.1f}{speedup(serial, 64):10.1f}", flush=True)


def bench_cores(arguments: argparse.Namespace) -> None:
    for path, want in captures(arguments):
        compare(path.name, path.stat().st_size,
                [Contender(f"foldstack -j{threads}", [FOLDSTACK, f"-j{threads}", str(path)], same_text(want))
                 for threads in (2, 1, 64)], arguments.rounds)
        print_serial_share(path, arguments.rounds)


def bench_inputs(arguments: argparse.Namespace) -> None:
    """Hardly any stack repeats, so joining the inputs is as much work as it can be."""
    path, want = write_shape("many-stacks", arguments.size or 500, arguments.folder)
    samples = path.read_bytes().split(b"\n\n")[:-1]
    parts = [str(write_once(path.with_name(f"{path.stem}-part-{index}.perf"),
                            (sample + b"\n\n" for sample in samples[index::PARTS]))) for index in range(PARTS)]
    compare(f"{path.name}, whole and in {PARTS} files", path.stat().st_size, [
        Contender(f"{name}, -j{threads}", [FOLDSTACK, f"-j{threads}", *paths], same_text(want))
        for name, paths in (("in parts", parts), ("whole", [str(path)])) for threads in (2, 1)], arguments.rounds)


def bench_growth(arguments: argparse.Namespace) -> None:
    size = arguments.size or 2000
    path, once = write_shape("ordinary", max(size // 20, 1), arguments.folder)
    script = 'yes "$1" | head -n "$2" | xargs -d "\n" cat | "$0"'
    compare("the same stacks through a pipe, then ten times as much", 20 * path.stat().st_size, [
        Contender(f"{times} copies", ["sh", "-c", script, FOLDSTACK, str(path), str(times)],
                  same_weight(Summary("", once.weight * times), slack=1)) for times in (20, 200)], arguments.rounds)

    inputs = [write_shape("many-stacks", times * max(size // 10, 1), arguments.folder) for times in (1, 10)]
    compare("ever new stacks, then ten times as many", inputs[0][0].stat().st_size,
            [Contender(path.name, [FOLDSTACK, str(path)], same_text(want)) for path, want in inputs], arguments.rounds)
