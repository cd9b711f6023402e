"""The commands whose memory follows the number of samples or of distinct addresses."""
import argparse
import random
from collections.abc import Iterable, Iterator

from flame import has_total
from inputs import write_once
from measure import FOLDSTACK, Contender, compare, summary_of
from shapes import header, make_chain, make_functions


def new_leaves(samples: int) -> Iterator[bytes]:
    """Each ends at another address, in one of 2,000 functions."""
    chance = random.Random(1)
    functions = make_functions(chance, 2000)
    callers = [make_chain(chance, chance.sample(functions, 3)).text for _ in range(50)]
    for index in range(samples):
        offset, leaf = index // len(functions), functions[index % len(functions)]
        yield b"%s\n\t%s\n%s\n" % (header(chance, index)[1], leaf.printed % (leaf.address + offset, offset),
                                   chance.choice(callers))


def bench_memory(arguments: argparse.Namespace) -> None:
    samples = (arguments.size or 500) * 2000
    text = write_once(arguments.folder / f"leaves-{samples}.perf", new_leaves(samples))

    def check_rows(lines: Iterable[bytes]) -> str | None:
        return None if sum(line.split()[1:2] == [b"1"] for line in lines) == samples else "it lacks a row for each"

    compare(text.name, text.stat().st_size, [
        Contender("foldstack", [FOLDSTACK, str(text)]),
        Contender("report", [FOLDSTACK, "report", str(text)]),
        Contender("report -s srcline", [FOLDSTACK, "report", "-s", "srcline", str(text)], check_rows),
    ], arguments.rounds)
    for path in arguments.files:
        check = has_total(summary_of([FOLDSTACK, str(path)]).weight)
        draw = [FOLDSTACK, "flamegraph", "--countname=units", str(path)]
        compare(path.name, path.stat().st_size, [
            Contender("foldstack", [FOLDSTACK, str(path)]),
            *(Contender(f"flamegraph {option}", [*draw, *option.split()], check)
              for option in ("", "--reverse", "--flamechart")),
        ], arguments.rounds)
