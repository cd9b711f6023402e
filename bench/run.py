#!/usr/bin/env python3
"""Measures foldstack beside its peers. A ratio is a tool's best time over foldstack's, in the same run."""
import argparse
import json
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path

from flame import bench_flame
from folder import bench_folder
from folding import bench_perf, bench_shapes, bench_streams
from inputs import JSTACK_CORPORA, PERF_CORPORA, busy_machine, repeat_corpora, write_archive, write_once
from measure import FOLDSTACK, ROOT, Contender, Summary, compare, same_text, same_weight, summarise, summary_of
from memory import bench_memory
from scaling import bench_cores, bench_growth, bench_inputs, bench_serial


def bench_jstack(arguments: argparse.Namespace) -> None:
    size = arguments.size or 1000
    path = arguments.folder / f"dumps-{size}.txt"
    want = repeat_corpora(JSTACK_CORPORA, size * 10**6, path)
    contenders = [Contender("foldstack", [FOLDSTACK, "-q", str(path)], same_text(want)),
                  Contender("wc -l", ["wc", "-l", str(path)])]
    if "stackcollapse-jstack.pl" not in arguments.skip:
        # The script also counts threads that wait in native code.
        contenders.append(Contender("stackcollapse-jstack.pl", ["stackcollapse-jstack.pl", str(path)],
                                    lambda lines: None if summarise(lines).weight >= want.weight else "it counts less"))
    compare(path.name, path.stat().st_size, contenders, arguments.rounds)


def bench_runs(arguments: argparse.Namespace) -> None:
    samples, lone_ticks = (arguments.size or 5000) * 2000, 50
    path = write_once(arguments.folder / f"busy-{samples}.perf", busy_machine(samples, 64, lone_ticks))

    def check_runs(lines: Iterable[bytes]) -> str | None:
        report = json.loads(b"".join(lines))["inputs"][0]
        planted = (samples + 450 * 64) // (950 * 64 + lone_ticks)
        is_right = len(report["runs"]) == planted and all(run["samples"] == lone_ticks for run in report["runs"])
        return None if is_right else "it does not find the planted runs"

    fold = Contender("foldstack", [FOLDSTACK, str(path)], same_weight(Summary("", samples * 10**6), slack=64 * 10**6))
    runs = Contender("foldstack runs", [FOLDSTACK, "runs", "--format=json", str(path)], check_runs)
    compare(path.name, path.stat().st_size, [fold, runs], arguments.rounds)
    print(f"  runs takes {(runs.peak_bytes - fold.peak_bytes) / samples:.0f} bytes more per sample")


def bench_report(arguments: argparse.Namespace) -> None:
    if len(arguments.files) != 1:
        raise SystemExit("name one perf.data, of a large program with debug information")
    recording, text = str(arguments.files[0]), arguments.folder / "report.perf"
    with text.open("wb") as file:
        subprocess.run(["perf", "script", "-i", recording], stdout=file, check=True)
    ours: Counter[bytes] = Counter()

    def check_ours(lines: Iterable[bytes]) -> str | None:
        ours.update({row["srcline"].encode(): row["samples"] for row in json.loads(b"".join(lines))["rows"]})
        return None if ours else "it finds no samples"

    def check_perf(lines: Iterable[bytes]) -> str | None:
        rows = (line.split() for line in lines if not line.startswith(b"#"))
        theirs = Counter({row[2]: int(row[1]) for row in rows if len(row) > 2 and re.search(rb":[1-9]\d*$", row[2])})
        share = (ours & theirs).total() / max(theirs.total(), 1)
        print(f"  {share:.2%} of the {theirs.total()} samples that perf puts on a line lie on the same one")
        return None if share >= 0.95 else "the two disagree"

    perf = ["perf", "report", "-i", recording, "--stdio", "-n", "-g", "none", "--no-children", "-s", "srcline"]
    compare(text.name, text.stat().st_size, [
        Contender("foldstack report", [FOLDSTACK, "report", "-s", "srcline", "--format=json", str(text)], check_ours),
        Contender("perf report", perf, check_perf)], arguments.rounds)


def bench_batch(arguments: argparse.Namespace) -> None:
    size, file_size = arguments.size or 10000, 10**6
    archive, out = arguments.folder / f"archive-{size}", arguments.folder / "batch-out"
    text_size = write_archive(PERF_CORPORA, size, file_size, archive)
    want = summary_of(["sh", "-c", 'find "$1" -type f -print0 | xargs -0 "$0"', FOLDSTACK, str(archive)])
    batch = [FOLDSTACK, "batch", str(archive), "--layout={day}/{host}/*", "--group-by=host", "--memory-limit=64M",
             "-o", str(out)]

    def check_groups(output: Iterable[bytes]) -> str | None:
        list(output)  # waits for the end
        weight = sum(summarise(path.read_bytes().splitlines()).weight for path in out.glob("*/*.folded"))
        return None if weight == want.weight else "its groups do not add up"

    # Each process writes into a file of its own, as it would for a user; pipes would mix their lines.
    script = 'case $1 in *.zstd) zstd -dc "$1";; *) gzip -dc "$1";; esac | inferno-collapse-perf >"$1.folded"'
    contenders = [Contender("foldstack batch", batch, check_groups, lambda: shutil.rmtree(out, ignore_errors=True)),
                  Contender("the same again", batch, check_groups)]

    def check_peer(output: Iterable[bytes]) -> str | None:
        list(output)  # waits for the end
        return same_weight(want)(line for path in archive.rglob("*.folded") for line in path.read_bytes().splitlines())

    def remove_peer_results() -> None:
        for path in archive.rglob("*.folded"):
            path.unlink()

    if shutil.which("inferno-collapse-perf") and "inferno-collapse-perf" not in arguments.skip:
        pipeline = 'find "$0" -type f ! -name "*.folded" -print0 | xargs -0 -n1 -P"$(nproc)" sh -c "$1" -'
        contenders.append(Contender("xargs and inferno", ["sh", "-c", pipeline, str(archive), script], check_peer))
    try:
        compare(f"{size} files", text_size, contenders, arguments.rounds)
    finally:
        remove_peer_results()


def bench_perf_data(arguments: argparse.Namespace) -> None:
    if not arguments.files:
        raise SystemExit("name one or more perf.data files")
    for path in arguments.files:
        script = 'perf script --no-inline -i "$0" | "$1"'
        want = summary_of(["sh", "-c", script, str(path), FOLDSTACK])
        compare(path.name, path.stat().st_size, [
            Contender("foldstack", [FOLDSTACK, str(path)], same_weight(want, slack=1)),
            Contender("perf script | inferno", ["sh", "-c", script, str(path), "inferno-collapse-perf"],
                      same_weight(want))], arguments.rounds)


SUITES: dict[str, Callable[[argparse.Namespace], None]] = {
    "perf": bench_perf, "shapes": bench_shapes, "streams": bench_streams, "cores": bench_cores, "growth": bench_growth,
    "perf-data": bench_perf_data, "jstack": bench_jstack, "runs": bench_runs, "report": bench_report,
    "batch": bench_batch, "folder": bench_folder, "flame": bench_flame, "serial": bench_serial, "inputs": bench_inputs,
    "memory": bench_memory,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="[SUITE] FILE",
                        help=f"a suite of {', '.join(SUITES)} (default: perf), and inputs in place of its own")
    parser.add_argument("--size", type=int, help="of a generated input, in MB")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--folder", type=Path, default=ROOT / "build/bench", help="where generated inputs are kept")
    parser.add_argument("--skip", action="append", default=[], metavar="PEER", help="leave out a slow peer")
    parser.add_argument("--page", type=Path, help="for shapes: put a table and a chart into this page of the manual")
    arguments = parser.parse_intermixed_args()
    suite = arguments.files.pop(0) if arguments.files and arguments.files[0] in SUITES else "perf"
    arguments.files = [Path(name) for name in arguments.files]

    if not shutil.which("time"):
        raise SystemExit("install GNU time (Debian's package 'time')")
    subprocess.run([ROOT / "scripts/run", "--version"], check=True)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    SUITES[suite](arguments)


if __name__ == "__main__":
    main()
