"""A ranking of a pprof profile, beside Go's own. The profile is the export of a capture."""
import subprocess
from pathlib import Path

from measure import FOLDSTACK, Contender, compare, same_text, summary_of
from shapes import write_shape


def compare_pprof(folder: Path, rounds: int, capture: Path | None = None) -> None:
    capture = capture or write_shape("many-stacks", 500, folder)[0]
    path = folder / f"{capture.name}.pb.gz"
    subprocess.run([FOLDSTACK, "-q", capture, "-o", path], check=True)
    with subprocess.Popen([FOLDSTACK, path], stdout=subprocess.PIPE) as process:
        if fault := same_text(summary_of([FOLDSTACK, "-q", str(capture)]))(process.stdout or ()):
            raise SystemExit(f"reading {path} back: {fault}")
    compare(f"pprof, the export of {capture.name}", path.stat().st_size, [
        Contender("foldstack report", [FOLDSTACK, "report", str(path)]),
        Contender("foldstack report --children", [FOLDSTACK, "report", "--children", str(path)]),
        Contender("go tool pprof -top", ["go", "tool", "pprof", "-top", str(path)]),
    ], rounds)
