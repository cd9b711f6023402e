"""Shapes of perf text that each defeat one of foldstack's short cuts, with what they must fold to."""
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import NamedTuple

from inputs import write_once
from measure import Summary, summarise

MODULES = [b"/srv/app/bin/server", b"/usr/lib/x86_64-linux-gnu/libc.so.6", b"[kernel.kallsyms]",
           b"/usr/lib/x86_64-linux-gnu/libstdc++.so.6.0.30"]
WORDS = b"read write parse flush table queue index cache merge lock alloc batch event stream commit plan".split()


class Function(NamedTuple):
    folded: bytes
    printed: bytes  # a frame line without its indentation and its end, open for an address and an offset
    address: int


class Chain(NamedTuple):
    folded: bytes
    text: bytes


class Sample(NamedTuple):
    stack: bytes
    weight: int
    text: bytes


def make_functions(chance: random.Random, number: int, template_len: int = 0) -> list[Function]:
    functions = []
    for index in range(number):
        name = b"_".join(chance.sample(WORDS, chance.randint(1, 4))) + b"_%d" % index
        arguments = b""
        if template_len:
            types = (b"std::vector<app::%s, void (*)(int)>" % chance.choice(WORDS) for _ in range(template_len // 40))
            name, arguments = b"app::%s<%s >::run" % (name, b", ".join(types)), b"(std::string const&) const"
        printed = b"%%16x %s%s+0x%%x (%s)" % (name, arguments, chance.choice(MODULES))
        functions.append(Function(name, printed, 0x7f3a10000000 + index * 0x1000))
    return functions


def make_chain(chance: random.Random, path: list[Function], sites: int = 4) -> Chain:
    """`path` starts at the root. A function calls from one of a few sites."""
    offsets = (0x1d * chance.randint(1, sites) for _ in path)
    lines = [b"\t" + function.printed % (function.address + offset, offset) + b"\n"
             for function, offset in zip(path, offsets)]
    return Chain(b";".join(function.folded for function in path), b"".join(reversed(lines)))


def call_tree(chance: random.Random, functions: list[Function], leaves: int, depth: int) -> list[Chain]:
    """Each chain branches off an earlier one, as those of a program do."""
    chains = [make_chain(chance, chance.sample(functions, depth))]
    while len(chains) < leaves:
        other, kept = chance.choice(chains), chance.randint(depth // 2, depth - 1)
        top = make_chain(chance, chance.sample(functions, depth - kept))
        chains.append(Chain(b";".join([*other.folded.split(b";")[:kept], top.folded]),
                            top.text + b"".join(other.text.splitlines(keepends=True)[-kept:])))
    return chains


def header(chance: random.Random, index: int, comm: bytes = b"server", tid: int = 0, cpu: int = 0) -> tuple[int, bytes]:
    period = chance.randrange(900000, 1100000)
    return period, b"%s %7d [%03d] %5d.%06d: %10d cycles: " % (
        comm, 41000 + tid, cpu, 5000 + index // 4000, index % 4000 * 250, period)


def with_header(chance: random.Random, index: int, chain: Chain, tid: int = 0, cpu: int = 0) -> Sample:
    comm = b"worker-%d" % (tid % 16)
    period, line = header(chance, index, comm, tid, cpu)
    return Sample(comm + b";" + chain.folded, period, b"%s\n%s\n" % (line, chain.text))


def ordinary(chance: random.Random) -> Iterator[Sample]:
    chains = call_tree(chance, make_functions(chance, 2000), 3000, 20)
    return (with_header(chance, index, chance.choice(chains), index % 2, index % 2) for index in count())


def new_addresses(chance: random.Random) -> Iterator[Sample]:
    """No address repeats, and few offsets do."""
    functions = make_functions(chance, 2000)
    paths = [chance.sample(functions, 20) for _ in range(3000)]
    forms = [Chain(b";".join(function.folded for function in path),
                   b"".join(b"\t%s\n" % function.printed for function in reversed(path))) for path in paths]
    for index in count():
        form, numbers = chance.choice(forms), [0] * 40
        numbers[::2] = range(0x7f0000000000 + index * 20, 0x7f0000000000 + index * 20 + 20)
        numbers[1::2] = memoryview(chance.randbytes(40)).cast("H")
        yield with_header(chance, index, Chain(form.folded, form.text % tuple(numbers)))


def nothing_shared(chance: random.Random) -> Iterator[Sample]:
    functions = make_functions(chance, 5000)
    chains = [make_chain(chance, chance.sample(functions, 20)) for _ in range(10000)]
    return (with_header(chance, index, chance.choice(chains)) for index in count())


def many_cpus(chance: random.Random) -> Iterator[Sample]:
    """64 CPUs take turns, and 500 threads move among them."""
    chains = call_tree(chance, make_functions(chance, 2000), 3000, 20)
    running = list(range(64))
    for index in count():
        if not chance.randrange(4):
            running[index % 64] = chance.randrange(500)
        yield with_header(chance, index, chance.choice(chains), running[index % 64], index % 64)


def one_line(chance: random.Random) -> Iterator[Sample]:
    functions = make_functions(chance, 2000)
    for index in count():
        function, offset = chance.choice(functions), chance.randrange(256)
        period, line = header(chance, index, b"server".rjust(16), index % 4, index % 4)
        yield Sample(b"server;" + function.folded, period,
                     b"%s %s\n" % (line, function.printed % (function.address + offset, offset)))


def long_names(chance: random.Random) -> Iterator[Sample]:
    chains = call_tree(chance, make_functions(chance, 300, template_len=10000), 300, 10)
    return (with_header(chance, index, chance.choice(chains)) for index in count())


def many_stacks(chance: random.Random) -> Iterator[Sample]:
    """Hardly any stack repeats."""
    functions = make_functions(chance, 2000)
    roots = call_tree(chance, functions, 300, 4)
    frames = [make_chain(chance, [function]) for function in functions]
    for index in count():
        parts = [chance.choice(roots), *chance.choices(frames, k=3)]
        yield with_header(chance, index, Chain(b";".join(part.folded for part in parts),
                                               b"".join(part.text for part in reversed(parts))))


def crlf(chance: random.Random) -> Iterator[Sample]:
    return (sample._replace(text=sample.text.replace(b"\n", b"\r\n")) for sample in ordinary(chance))


SHAPES: dict[str, Callable[[random.Random], Iterator[Sample]]] = {
    "ordinary": ordinary, "new-addresses": new_addresses, "nothing-shared": nothing_shared, "64-cpus": many_cpus,
    "one-line": one_line, "long-names": long_names, "many-stacks": many_stacks, "crlf": crlf,
}


def write_shape(name: str, size: int, folder: Path) -> tuple[Path, Summary]:
    path, answer = folder / f"{name}-{size}.perf", folder / f"{name}-{size}.json"

    def pieces() -> Iterator[bytes]:
        stacks: Counter[bytes] = Counter()
        left = size * 10**6
        for sample in SHAPES[name](random.Random(1)):
            stacks[sample.stack] += sample.weight
            yield sample.text
            if (left := left - len(sample.text)) <= 0:
                break
        answer.write_text(json.dumps(asdict(summarise(b"%s %d\n" % item for item in sorted(stacks.items())))))

    write_once(path, pieces())
    return path, Summary(**json.loads(answer.read_text()))
