#!/usr/bin/env python3
"""Times the reader of each format beside that format's usual tool, which must be on PATH."""
import argparse
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path

from dtrace import compare_dtrace
from jfr import compare_jfr
from json_profiles import compare_cpuprofile
from measure import ROOT
from perf_data import compare_perf_data
from pprof import compare_pprof

# Each gets the folder for its inputs, and the number of rounds.
COMPARISONS: dict[str, Callable[[Path, int], None]] = {
    "cpuprofile": compare_cpuprofile,
    "dtrace": compare_dtrace,
    "jfr": compare_jfr,
    "perf-data": compare_perf_data,
    "pprof": compare_pprof,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", metavar="FORMAT", help=f"of {', '.join(COMPARISONS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", help="where generated inputs are kept")
    parser.add_argument("--capture", type=Path, help="to export for pprof (default: a generated one)")
    arguments = parser.parse_args()
    for name in set(arguments.formats) - set(COMPARISONS):
        parser.error(f"there is no comparison for '{name}'")

    subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    comparisons = COMPARISONS | {"pprof": partial(compare_pprof, capture=arguments.capture)}
    for name in arguments.formats or comparisons:
        comparisons[name](arguments.folder.resolve(), arguments.rounds)


if __name__ == "__main__":
    main()
