"""Folding perf text beside the peers: files, shapes and streams."""
import argparse
import subprocess
from pathlib import Path

from inputs import PERF_CORPORA, repeat_corpora
from measure import FOLDSTACK, Contender, Summary, compare, same_text, same_weight, summary_of
from page import Row, write_page
from shapes import SHAPES, write_shape

PEERS = ["inferno-collapse-perf", "stackcollapse-perf.pl"]


def answer_for(path: Path) -> Summary:
    """With no known answer, one thread in other chunks must agree, and so must the peers' totals."""
    return summary_of([FOLDSTACK, "-q", "-j1", "--chunk-size=77K", str(path)])


def captures(arguments: argparse.Namespace) -> list[tuple[Path, Summary]]:
    """The files that were named, or else one made from the corpora."""
    if arguments.files:
        return [(path, answer_for(path)) for path in arguments.files]
    size = arguments.size or 2000
    path = arguments.folder / f"corpora-{size}.perf"
    return [(path, repeat_corpora(PERF_CORPORA, size * 10**6, path))]


def compare_folding(title: str, path: Path, want: Summary, arguments: argparse.Namespace) -> Row:
    contenders = [Contender("foldstack", [FOLDSTACK, str(path)], same_text(want)),
                  Contender("wc -l", ["wc", "-l", str(path)])]
    contenders += [Contender(peer, [peer, str(path)], same_weight(want))
                   for peer in PEERS if peer not in arguments.skip]
    return Row(title, path.stat().st_size, compare(title, path.stat().st_size, contenders, arguments.rounds))


def bench_perf(arguments: argparse.Namespace) -> None:
    for path, want in captures(arguments):
        compare_folding(path.name, path, want, arguments)


def bench_shapes(arguments: argparse.Namespace) -> None:
    rows = [compare_folding(path.name, path, answer_for(path), arguments) for path in arguments.files]
    for name in SHAPES:
        rows.append(compare_folding(name, *write_shape(name, arguments.size or 500, arguments.folder), arguments))
    if arguments.page:
        write_page(arguments.page, rows)


def bench_streams(arguments: argparse.Namespace) -> None:
    for path, want in captures(arguments):
        size, check = path.stat().st_size, same_text(want)
        compare(f"{path.name} through a pipe", size, [
            Contender("cat | foldstack", ["sh", "-c", 'cat "$1" | "$0"', FOLDSTACK, str(path)], check),
            Contender("cat | wc -c", ["sh", "-c", 'cat "$0" | wc -c', str(path)])], arguments.rounds)
        for tool, suffix in (("zstd", "zst"), ("gzip", "gz")):
            packed = arguments.folder / f"{path.name}.{suffix}"
            if not packed.exists():
                with packed.with_suffix(".part").open("wb") as file:
                    subprocess.run([tool, "-c", path], stdout=file, check=True)
                packed.with_suffix(".part").rename(packed)
            compare(packed.name, size, [
                Contender("foldstack", [FOLDSTACK, str(packed)], check),
                Contender("foldstack, plain file", [FOLDSTACK, str(path)]),
                Contender(f"{tool} -t", [tool, "-t", str(packed)])], arguments.rounds)
