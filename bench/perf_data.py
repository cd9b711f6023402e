"""perf.data beside samply and perf script. The recordings need perf, gcc, node and Debian's node-typescript."""
import json
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

from measure import FOLDSTACK, ROOT, Contender, compare, same_text, same_weight, summary_of
from scaling import print_serial_share

PYTHON = """import ast, difflib, json, pathlib, pickle, re, time
while time.process_time() < 8:
    for path in sorted(pathlib.Path(ast.__file__).parent.glob("[a-f]*.py")):
        text = path.read_text()
        words = re.findall(r"\\w+", ast.unparse(pickle.loads(pickle.dumps(ast.parse(text)))))
        difflib.SequenceMatcher(None, words[:300], sorted(json.loads(json.dumps(words)))[:300]).ratio()
        compile(text, path, "exec")
"""
NODE = """const ts = require("/usr/share/nodejs/typescript");
while (process.cpuUsage().user < process.argv[1] * 1e6)
    ts.getPreEmitDiagnostics(ts.createProgram(["/usr/share/nodejs/typescript/lib/typescript.d.ts"], {}));
"""
BUILD = 'ls "$0"/src/[a-e]*/*.c | xargs -n1 -P4 gcc -O2 -g -w -D_GNU_SOURCE -I"$0/src" -I"$0/tests" -c -o /dev/null'


def node(seconds: int) -> list[str]:
    return ["node", "--perf-basic-prof", "--no-logfile-per-isolate", "--logfile=/dev/null", "-e", NODE, str(seconds)]


DWARF = ["--call-graph=dwarf", "-F10000"]
# The options of perf record, and the program.
RECORDINGS = {
    "python-dwarf": (DWARF, [sys.executable, "-c", PYTHON]),
    "build-dwarf": (["--call-graph=dwarf", "-F4000"], ["sh", "-c", BUILD, str(ROOT)]),
    "node-dwarf": (DWARF, node(8)),
    "node-fp": (["-g", "-F25000"], node(20)),
    "node-z": (["-g", "-F25000", "-z"], node(20)),
    "node-threads": (["-g", "-F25000", "--threads"], node(20)),
}


def record(name: str, folder: Path) -> Path:
    """A recording that an earlier run has finished is used again."""
    path, unfinished = folder / f"data-{name}", folder / f"data-{name}.part"
    options, program = RECORDINGS[name]
    if not path.exists():
        subprocess.run(["perf", "record", "-e", "cpu-clock", "-m", "8M", "-N", *options, "-o", unfinished, *program],
                       stdout=subprocess.DEVNULL, check=True)
        unfinished.rename(path)
    return path


def samply(path: Path, samples: int) -> Contender:
    profile = path.with_name("samply.json")

    def check(output: Iterable[bytes]) -> str | None:
        list(output)  # waits for the end
        count = sum(thread["samples"]["length"] for thread in json.loads(profile.read_bytes())["threads"])
        return None if abs(count - samples) <= samples / 100 else f"it counts {count} of {samples}"

    return Contender("samply", ["samply", "import", "--save-only", "--unstable-presymbolicate", "-o", str(profile),
                                str(path)], check)


def compare_perf_data(folder: Path, rounds: int) -> None:
    for name in RECORDINGS:
        path = record(name, folder)
        want = summary_of([FOLDSTACK, "-q", "-j1", "--chunk-size=64K", str(path)])
        contenders = [Contender("foldstack", [FOLDSTACK, str(path)], same_text(want)),
                      Contender("foldstack -j1", [FOLDSTACK, "-j1", str(path)], same_text(want))]
        if name.endswith("dwarf"):
            contenders.append(samply(path, summary_of([FOLDSTACK, "-q", "--weight=samples", str(path)]).weight))
        elif shutil.which("inferno-collapse-perf"):
            script = 'perf script --no-inline -i "$0" | inferno-collapse-perf'
            contenders.append(Contender("perf script | inferno", ["sh", "-c", script, str(path)], same_weight(want)))
        compare(name, sum(part.stat().st_size for part in path.glob("*")) or path.stat().st_size, contenders, rounds)
        print_serial_share(path, rounds)
