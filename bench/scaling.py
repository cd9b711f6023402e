"""How folding grows with its input, and what more cores would give."""
import argparse
import re
import subprocess
import time
from pathlib import Path

from folding import captures
from measure import FOLDSTACK, Contender, Summary, compare, same_text, same_weight
from shapes import write_shape

STAGE = re.compile(r"^(read, parse|merge|sort, write) +([\d.]+) s\n(?:  parallel +([\d.]+) s)?", re.MULTILINE)


def serial_shares(path: Path) -> dict[str, float]:
    """On one thread, whatever --stats does not call parallel is serial."""
    start = time.perf_counter()
    stats = subprocess.run([FOLDSTACK, "-j1", "--stats", path], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
                           text=True, check=True).stderr
    total, stages = time.perf_counter() - start, STAGE.findall(stats)
    shares = {name: (float(seconds) - float(parallel or 0)) / total for name, seconds, parallel in stages}
    return {**shares, "start, exit": 1 - sum(float(seconds) for _, seconds, _ in stages) / total}


def print_serial_share(path: Path, rounds: int) -> None:
    median = sorted((serial_shares(path) for _ in range(rounds)), key=lambda shares: sum(shares.values()))[rounds // 2]
    serial = sum(median.values())
    print(f"  serial: {serial:.1%} ({'; '.join(f'{name} {share:.1%}' for name, share in median.items())})")
    for cores in (16, 64):
        print(f"  which allows {1 / (serial + (1 - serial) / cores):.0f} times one core on {cores}")


def bench_cores(arguments: argparse.Namespace) -> None:
    for path, want in captures(arguments):
        compare(path.name, path.stat().st_size,
                [Contender(f"foldstack -j{threads}", [FOLDSTACK, f"-j{threads}", str(path)], same_text(want))
                 for threads in (2, 1, 64)], arguments.rounds)
        print_serial_share(path, arguments.rounds)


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
