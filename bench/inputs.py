"""Large inputs, made from the corpora."""
import random
import subprocess
from collections.abc import Iterable, Iterator
from pathlib import Path

from measure import FOLDSTACK, ROOT, Summary, summarise

PERF_CORPORA = ["c-fp.txt", "cxx-fp.txt", "rust-fp.txt", "node-jit.txt", "idle-swapper.txt", "c-dwarf-inline.txt"]
JSTACK_CORPORA = ["jstack-8.txt", "jstack-11.txt", "jstack-jcmd-17.txt", "jstack-21.txt"]


def write_once(path: Path, pieces: Iterable[bytes]) -> Path:
    """An input that an earlier run has finished is used again."""
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with unfinished.open("wb") as file:
            file.writelines(pieces)
        unfinished.rename(path)
    return path


def busy_machine(samples: int, cpus: int, lone_ticks: int) -> Iterator[bytes]:
    """Every CPU is sampled each millisecond, but in every thousandth tick one begins to work alone."""
    chance = random.Random(1)
    frame = b"\t%16x step_%d_%d+0x%x (/srv/app/bin/server)\n"
    chains = [b"".join(frame % (0x401000 + depth, depth, kind % (9 - depth), kind) for depth in range(7))
              for kind in range(200)]
    tick = 0
    while samples > 0:
        busy = [tick // 1000 % cpus] if 500 <= tick % 1000 < 500 + lone_ticks else range(cpus)
        yield b"".join(b"server %5d [%03d] %5d.%03d%03d:    1000000 cpu-clock: \n%s\n" % (
            1000 + cpu, cpu, 100 + tick // 1000, tick % 1000, cpu * 3 + chance.randrange(20), chance.choice(chains))
            for cpu in busy)
        samples -= len(busy)
        tick += 1


def write_archive(names: list[str], files: int, file_size: int, folder: Path) -> int:
    """Files of 100 hosts, half in zstd and half in gzip, which are links to a few. Returns their size as text."""
    chance = random.Random(1)
    recordings = [(ROOT / "corpora" / name).read_bytes().replace(b" cpu-clock:u: ", b" cpu-clock: ") for name in names]
    kinds = []
    for index in range(20):
        tool, text = ("zstd", "gzip")[index % 2], b""
        while len(text) < file_size * (index + 0.5) / 10:
            text += chance.choice(recordings)
        packed = subprocess.run([tool], input=text, stdout=subprocess.PIPE, check=True).stdout
        kinds.append((write_once(folder.with_name(f"{folder.name}-{index}.{tool}"), [packed]), len(text)))
    size = 0
    for index in range(files):
        source, text_size = chance.choice(kinds)
        path = folder / f"day{index // 100}" / f"host{index % 100}" / f"perf{source.suffix}"
        size += text_size
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.hardlink_to(source)
    return size


def repeat_corpora(names: list[str], size: int, path: Path) -> Summary:
    """Writes the recordings over and over, and returns what that must fold to."""
    once = b"".join((ROOT / "corpora" / name).read_bytes() for name in names)
    once = once.replace(b" cpu-clock:u: ", b" cpu-clock: ")
    repeats = size // len(once) + 1
    write_once(path, (once for _ in range(repeats)))
    folded = subprocess.run([FOLDSTACK, "-q"], input=once, stdout=subprocess.PIPE, check=True).stdout
    stacks = (line.rpartition(b" ") for line in folded.splitlines())
    return summarise(b"%s %d\n" % (stack, int(weight) * repeats) for stack, _, weight in stacks)
