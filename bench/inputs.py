"""Large inputs, made from the corpora."""
import subprocess
from collections.abc import Iterable
from pathlib import Path

from measure import FOLDSTACK, ROOT, Summary, summarise


def write_once(path: Path, pieces: Iterable[bytes]) -> Path:
    """An input that an earlier run has finished is used again."""
    if not path.exists():
        unfinished = path.with_suffix(".part")
        with unfinished.open("wb") as file:
            file.writelines(pieces)
        unfinished.rename(path)
    return path


def repeat_corpora(names: list[str], size: int, path: Path) -> Summary:
    """Writes the recordings over and over, and returns what that must fold to."""
    once = b"".join((ROOT / "corpora" / name).read_bytes() for name in names)
    once = once.replace(b" cpu-clock:u: ", b" cpu-clock: ")
    repeats = size // len(once) + 1
    write_once(path, (once for _ in range(repeats)))
    folded = subprocess.run([FOLDSTACK, "-q"], input=once, stdout=subprocess.PIPE, check=True).stdout
    stacks = (line.rpartition(b" ") for line in folded.splitlines())
    return summarise(b"%s %d\n" % (stack, int(weight) * repeats) for stack, _, weight in stacks)
