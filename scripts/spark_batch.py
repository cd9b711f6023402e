"""foldstack batch on Apache Spark.

    spark-submit scripts/spark_batch.py --binary build/foldstack -o OUT DIR... [-- OPTION...]

Each task folds one shard of the archive's files into a scratch folder, and returns what it finds there as records.
It has no other effect, so a task that is retried counts nothing twice.
"""
import argparse
import fcntl
import itertools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from operator import add
from pathlib import Path
from urllib.parse import unquote

from pyspark import SparkContext, SparkFiles  # type: ignore[import]

LEDGER = "ledger.jsonl"
MARK = ".spark"
EVENTS = ".events"
UNITS = ".units"
ONLY_OTHER_EVENTS, WANTED_EVENT = b"1", b"2"
# A result's file and a stack, with a weight; the ledger and one of its lines; EVENTS and what --event-filter has
# found in a file; or UNITS and a line that names a result and a unit of its weights.
Record = tuple[tuple[str, bytes], int]


def fold_shard(binary_name: str, arguments: list[str], shard: str) -> Iterator[Record]:
    with tempfile.TemporaryDirectory() as scratch:
        command = [SparkFiles.get(binary_name), "batch", "-q", f"--shard={shard}", "-o", scratch, *arguments]
        done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
        if done.returncode not in (0, 3):
            raise RuntimeError(f"foldstack ended with status {done.returncode}: {done.stderr}")
        for line in Path(scratch, LEDGER).read_bytes().splitlines():
            yield (LEDGER, line), 1
        with closing(sqlite3.connect(Path(scratch, ".state/catalogue.sqlite"))) as catalogue:
            for status, event in catalogue.execute("SELECT status, event FROM outcomes"):
                found = b"%d" % event
                if found == WANTED_EVENT or (found == ONLY_OTHER_EVENTS and status != "failed"):
                    yield (EVENTS, found), 1
        for line in Path(scratch, ".state/units.tsv").read_bytes().splitlines():
            yield (UNITS, line), 1
        for path in Path(scratch).rglob("*.folded"):
            name = str(path.relative_to(scratch))
            with path.open("rb") as lines:
                for line in lines:
                    stack, _, weight = line.rpartition(b" ")
                    yield (name, stack), int(weight)


def check_units(lines: Iterable[bytes], is_strict: bool) -> None:
    """Takes the sorted lines of UNITS. Files in different units may meet only here, each from a task of its own."""
    for name, rows in itertools.groupby((line.decode().split("\t") for line in lines), key=lambda row: row[0]):
        units = [ascii(unquote(unit)) for _, unit in rows]
        if len(units) > 1:
            problem = f"in '{name}', weights in different units are added up: {' and '.join(units)}"
            if is_strict:
                raise SystemExit(f"spark_batch: no result is written, because of --strict: {problem}")
            print(f"spark_batch: warning: {problem}", file=sys.stderr)


def write_folder(records: Iterable[Record], folder: Path, is_strict: bool) -> list[dict[str, str]]:
    """Takes sorted records, and returns the ledger."""
    ledger = []
    for name, group in itertools.groupby(records, key=lambda record: record[0][0]):
        if name == LEDGER:
            ledger = sorted((line for (_, line), _ in group), key=lambda line: str(json.loads(line)["path"]))
            continue
        if name == UNITS:
            check_units((line for (_, line), _ in group), is_strict)
            continue
        if name == EVENTS:
            if [found for (_, found), _ in group] == [ONLY_OTHER_EVENTS]:
                raise SystemExit("spark_batch: no file has the event of --event-filter, so no result is written")
            continue
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("wb") as file:
            for (_, stack), weight in group:
                if weight >= 2**64:
                    raise SystemExit(f"spark_batch: in '{name}', a sum of weights passes the limit of 64 bits")
                file.write(b"%s %d\n" % (stack, weight))
    (folder / LEDGER).write_bytes(b"".join(line + b"\n" for line in ledger))
    return [json.loads(line) for line in ledger]


def fold_archive(arguments: argparse.Namespace, options: list[str], fresh: Path) -> list[dict[str, str]]:
    with SparkContext(appName="foldstack batch") as spark:
        spark.addFile(str(arguments.binary.resolve()))
        count, binary_name = arguments.partitions or 4 * spark.defaultParallelism, arguments.binary.resolve().name
        options = [f"--threads={spark.getConf().get('spark.task.cpus', '1')}", *options]
        shards = spark.parallelize([f"{index}/{count}" for index in range(count)], count)
        records = shards.flatMap(lambda shard: fold_shard(binary_name, options, shard)).reduceByKey(add)
        is_strict = "--strict" in options or "--stric" in options  # its only abbreviation
        return write_folder(records.sortByKey().toLocalIterator(), fresh, is_strict)


def refuse_slip(ledger: list[dict[str, str]], folders: list[str], out: Path) -> None:
    """No task can tell a slip from an empty share, so the driver keeps older results from being replaced by nothing."""
    if not any(path.relative_to(out).parts[0] != MARK for path in out.rglob("*.folded")):
        return
    if not any(line["status"] in ("ok", "partial") for line in ledger):
        raise SystemExit(f"spark_batch: no file counts, of {len(ledger)}, so the results in '{out}' stay as they are; "
                         "is the archive mounted, and does --layout fit?")
    older = [json.loads(line) for line in (out / LEDGER).read_bytes().splitlines()] if (out / LEDGER).exists() else []
    for folder in folders:
        start = os.path.join(Path(folder).absolute(), "")
        if (any(line["path"].startswith(start) and line["samples"] for line in older)
                and not any(line["path"].startswith(start) for line in ledger)):
            raise SystemExit(f"spark_batch: '{folder}' holds no file (is it mounted?), so the results in '{out}' stay "
                             "as they are; to forget its files, run once without it")


def publish(fresh: Path, out: Path) -> None:
    """Moves each file into its place, and removes the results that an earlier job has left."""
    names = {path.relative_to(fresh) for path in fresh.rglob("*") if path.is_file()}
    stale = [path for path in out.rglob("*.folded") if fresh not in path.parents and path.relative_to(out) not in names]
    for name in names:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (fresh / name).replace(out / name)
    for path in stale:
        path.unlink()
        for folder in itertools.takewhile(lambda folder: not any(folder.iterdir()), path.parents):
            folder.rmdir()


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", metavar="DIR", help="at the same path on every executor")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parent.parent / "build/foldstack")
    parser.add_argument("--partitions", type=int, help="default: four per core of the cluster")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:end])
    out = arguments.output.resolve()
    if any(out.is_relative_to(Path(folder).resolve()) for folder in arguments.folders):
        parser.error("the output must lie outside the archive")
    if out.exists() and any(out.iterdir()) and not (out / MARK).exists():
        parser.error(f"'{out}' is not empty, and was not written by this script")
    return arguments, [*sys.argv[end + 1:], "--", *(str(Path(folder).absolute()) for folder in arguments.folders)]


def main() -> int:
    arguments, options = parse_arguments()
    (arguments.output / MARK).mkdir(parents=True, exist_ok=True)
    with (arguments.output / MARK / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SystemExit(f"spark_batch: another job holds the lock on '{arguments.output}'") from None
        fresh = arguments.output / MARK / "fresh"
        shutil.rmtree(fresh, ignore_errors=True)
        fresh.mkdir()
        try:
            ledger = fold_archive(arguments, options, fresh)
            refuse_slip(ledger, arguments.folders, arguments.output)
            publish(fresh, arguments.output)
        finally:
            shutil.rmtree(fresh, ignore_errors=True)
    faults = [line for line in ledger if line["status"] in ("partial", "failed")]
    for line in faults[:20]:
        print(f"spark_batch: {line['path']!a}: {line['status']}: {line['message']!a}", file=sys.stderr)
    print(f"spark_batch: {len(ledger)} files, of which {len(faults)} are partial or failed", file=sys.stderr)
    return 3 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
