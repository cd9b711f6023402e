"""Times commands in turns, after checking what they print."""
import hashlib
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOLDSTACK = str(ROOT / "build/foldstack")
# A peer that is so many times slower than the first contender is timed once.
FAR_BEHIND = 40

# Gets the lines of an output, and says what is wrong with it, if anything.
Check = Callable[[Iterable[bytes]], str | None]


@dataclass
class Contender:
    name: str
    command: list[str]
    check: Check | None = None
    prepare: Callable[[], None] = lambda: None  # before each run, and not timed
    seconds: float = float("inf")
    peak_bytes: int = 0


@dataclass(frozen=True)
class Summary:
    """Of folded text."""
    sha256: str
    weight: int


def summarise(lines: Iterable[bytes]) -> Summary:
    digest, weight = hashlib.sha256(), 0
    for line in lines:
        digest.update(line)
        weight += int(line.rpartition(b" ")[2])
    return Summary(digest.hexdigest(), weight)


def summary_of(command: list[str]) -> Summary:
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        summary = summarise(process.stdout or ())
    if process.returncode:
        raise SystemExit(f"{' '.join(command)} failed")
    return summary


def same_text(want: Summary) -> Check:
    return lambda lines: None if summarise(lines) == want else "its output is wrong"


def same_weight(want: Summary, slack: int = 0) -> Check:
    """Peers spell some frames differently, and drop a sample now and then."""
    def check(lines: Iterable[bytes]) -> str | None:
        weight = summarise(lines).weight
        is_near = abs(weight - want.weight) <= (slack or want.weight / 1000)
        return None if is_near else f"it counts {weight} of {want.weight}"
    return check


def fault_of(contender: Contender) -> str | None:
    if not shutil.which(contender.command[0]):
        return "it is not on PATH"
    if not contender.check:
        return None
    contender.prepare()
    with subprocess.Popen(contender.command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        fault = contender.check(process.stdout or ())
    return f"it ends with status {process.returncode}" if process.returncode else fault


def time_once(contender: Contender) -> None:
    contender.prepare()
    # GNU time, because a direct child would inherit this process's peak memory.
    with tempfile.NamedTemporaryFile("r") as report:
        start = time.perf_counter()
        subprocess.run(["time", "-f", "%M", "-o", report.name, *contender.command], check=True,
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        contender.seconds = min(contender.seconds, time.perf_counter() - start)
        contender.peak_bytes = max(contender.peak_bytes, int(report.read()) * 1024)


def compare(title: str, size: int, contenders: list[Contender], rounds: int) -> list[Contender]:
    """Prints each contender's best time, and its ratio to that of the first. Returns those that were timed."""
    print(f"\n{title}, {size / 1e6:.0f} MB", flush=True)
    trusted = []
    for contender in contenders:
        fault = fault_of(contender)
        if fault and FOLDSTACK in contender.command:
            raise SystemExit(f"{contender.name}: {fault}")
        if fault:
            print(f"  {contender.name}: not timed, as {fault}")
        else:
            trusted.append(contender)
    for number in range(rounds):
        for contender in trusted:
            if not number or contender.seconds < FAR_BEHIND * trusted[0].seconds:
                time_once(contender)
    print(f"  {'':28}{'seconds':>9}{'MB/s':>8}{'peak MB':>9}{'ratio':>8}")
    for contender in trusted:
        print(f"  {contender.name:28}{contender.seconds:9.3f}{size / 1e6 / contender.seconds:8.0f}"
              f"{contender.peak_bytes / 1e6:9.1f}{contender.seconds / trusted[0].seconds:8.2f}", flush=True)
    return trusted
