"""DTrace's aggregated stacks, beside inferno."""
import random
from collections.abc import Iterator
from pathlib import Path

from inputs import write_once
from measure import FOLDSTACK, Contender, compare, same_text, summary_of
from shapes import call_tree, make_functions

MODULES = [b"unix", b"genunix", b"zfs", b"ip"]


def dtrace_text(size: int, stack_count: int) -> Iterator[bytes]:
    """A call has one offset and a leaf many, so that several records fold to one stack, as they do in real text."""
    chance = random.Random(1)
    chains = call_tree(chance, make_functions(chance, 2000), stack_count, 20)
    names: dict[bytes, bytes] = {}
    stacks = [[names.setdefault(name, b"%14s%s`function_%d_of_it" % (b"", chance.choice(MODULES), len(names)))
               for name in reversed(chain.folded.split(b";"))] for chain in chains]
    callers = [b"".join(b"%s+0x%x\n" % (name, len(callee) * 7) for callee, name in zip(stack, stack[1:]))
               for stack in stacks]
    yield b"CPU     ID                    FUNCTION:NAME\n  0  64091                        :tick-60s \n\n"
    while size > 0:
        index = chance.randrange(len(stacks))
        record = b"\n%s+0x%x\n%s%17d\n" % (stacks[index][0], chance.randrange(32), callers[index],
                                           chance.randint(1, 99))
        size -= len(record)
        yield record


def compare_dtrace(folder: Path, rounds: int) -> None:
    for stack_count in (3000, 100000):
        path = write_once(folder / f"dtrace-{stack_count}.txt", dtrace_text(300 * 10**6, stack_count))
        own = [FOLDSTACK, "--strict", str(path)]
        compare(f"DTrace, {stack_count} stacks", path.stat().st_size, [
            Contender("foldstack", own),
            Contender("inferno", ["inferno-collapse-dtrace", str(path)], same_text(summary_of(own))),
        ], rounds)
