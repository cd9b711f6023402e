#!/usr/bin/env python3
"""Counts the instructions per input byte of each reader, which a noisy machine does not change, and fails where they
are beyond the budget."""
import argparse
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import FOLDSTACK, ROOT
from readers import OPTIONS, reader_inputs

SIZE = 8
# For the C library's choice of routines, and for small changes in the compiler.
MARGIN = 0.05


def count(path: Path) -> float:
    command = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={path}.callgrind", FOLDSTACK, "-j1", "--strict"]
    done = subprocess.run([*command, *OPTIONS, str(path)], capture_output=True)
    found = re.search(rb"Collected : (\d+)", done.stderr)
    if done.returncode or not done.stdout or not found:
        raise SystemExit(f"folding {path} failed:\n{done.stderr.decode()}")
    return int(found[1]) / path.stat().st_size


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--update", action="store_true", help="make today's counts the budget")
    parser.add_argument("--budget", type=Path, default=ROOT / "bench/budget.json")
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", help="where generated inputs are kept")
    arguments = parser.parse_args()

    subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    inputs = reader_inputs(SIZE, arguments.folder)
    with ThreadPoolExecutor(4) as pool:
        counts = dict(zip(inputs, pool.map(count, inputs.values())))
    if arguments.update:
        arguments.budget.write_text(json.dumps({name: round(it, 2) for name, it in counts.items()}, indent=1) + "\n")

    budget = json.loads(arguments.budget.read_text())
    over = [name for name in counts if counts[name] > budget.get(name, 0) * (1 + MARGIN)]
    print(f"{'':16}{'per byte':>9}{'budget':>9}")
    for name, value in counts.items():
        print(f"{name:16}{value:9.2f}{budget.get(name, 0):9.2f}{'  too many' if name in over else ''}")
    return bool(over)


if __name__ == "__main__":
    sys.exit(main())
