"""Runs random cases against the reference, until the time is up or one fails."""
import argparse
import itertools
import random
import sys
import time
from pathlib import Path

from program import RELEASE, TINY

from .checks import CHECKS, try_case


def main():
    parser = argparse.ArgumentParser(prog="scripts/test-reference", description=__doc__)
    parser.add_argument("checks", nargs="*", metavar="CHECK", help=f"of {', '.join(CHECKS)} (default: all, in turn)")
    parser.add_argument("--seconds", type=float, default=600, help="how long to go on (default: 600)")
    parser.add_argument("--cases", type=int, help="stop after so many")
    parser.add_argument("--seed", type=int, default=random.randrange(10**9), help="the first (default: any)")
    parser.add_argument("--large", action="store_true", help="profiles that cross the thresholds of the release")
    parser.add_argument("--binary", type=Path, help="default: the tiny build, or with --large the release")
    parser.add_argument("--failures", type=int, default=1, help="stop after so many (default: 1)")
    arguments = parser.parse_args()
    for name in set(arguments.checks) - set(CHECKS):
        parser.error(f"there is no check '{name}'")

    binary = (arguments.binary or (RELEASE if arguments.large else TINY)).resolve()
    cases = ((name, seed) for seed in itertools.count(arguments.seed) for name in arguments.checks or CHECKS)
    end, count, failures = time.monotonic() + arguments.seconds, 0, 0
    for count, (name, seed) in enumerate(itertools.islice(cases, arguments.cases), 1):
        failure = try_case(name, seed, binary, arguments.large)
        if failure:
            print(failure, end="\n\n", flush=True)
            failures += 1
        if failures == arguments.failures or time.monotonic() > end:
            break
    print(f"{count} cases from seed {arguments.seed}, of which {failures} failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
