"""foldstack batch on Apache Spark.

    spark-submit scripts/spark_batch.py --binary build/foldstack -o OUT DIR... [-- OPTION...]

Each task gets the catalogue of OUT, folds what that lacks of one shard in a scratch folder, and returns the folder's
state. It has no other effect, so a task that is retried counts nothing twice. The driver merges the shards into OUT.
"""
import argparse
import fcntl
import json
import math
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from pyspark import SparkContext, SparkFiles, StorageLevel  # type: ignore[import]

MARK = ".spark"
CATALOGUES = [".state/catalogue.sqlite", ".state/catalogue.sqlite.zst"]
# Each task lists the whole archive, so a shard must have enough to read for that to be worth it.
SHARD_BYTES, SHARD_FILES, SHARDS_MAX = 256 << 20, 1000, 2000
# A file of a batch's folder: its path below that folder, and its bytes.
File = tuple[str, bytes]


def write_file(folder: Path, file: File) -> None:
    (folder / file[0]).parent.mkdir(parents=True, exist_ok=True)
    (folder / file[0]).write_bytes(file[1])


def measure(folders: list[str]) -> tuple[int, int]:
    """The number of files and their size. It need not be exact, and links to folders are not followed."""
    files = size = 0
    for parent, _, names in (step for folder in folders for step in os.walk(folder)):
        for name in names:
            try:
                files, size = files + 1, size + os.stat(os.path.join(parent, name)).st_size
            except OSError:
                continue  # the ledger will name it
    return files, size


def count_shards(files: int, size: int, cores: int) -> int:
    """`cores` may be too low, as executors still arrive after a job has started."""
    return max(min(max(math.ceil(size / SHARD_BYTES), math.ceil(files / SHARD_FILES), cores), files, SHARDS_MAX), 1)


def fold_shard(command: list[str], catalogues: list[File], index: int, out: str) -> Iterator[File]:
    with tempfile.TemporaryDirectory() as scratch:
        known, shard = Path(scratch, "known"), Path(scratch, str(index))
        for catalogue in catalogues:
            write_file(known, catalogue)
        words = [SparkFiles.get(command[0]), "batch", "-q", f"--known={known}", f"--output={shard}", *command[1:]]
        done = subprocess.run(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, errors="replace")
        if done.returncode not in (0, 3):
            said = " ".join(done.stderr.replace(str(known), out).splitlines())
            raise RuntimeError(f"foldstack ended with status {done.returncode}: {said}")
        for path in (shard / ".state").rglob("*"):
            if path.is_file():
                yield str(path.relative_to(scratch)), path.read_bytes()


def fold_archive(arguments: argparse.Namespace, options: list[str], shards: Path) -> None:
    """Leaves a folder for each shard in `shards`."""
    binary, out = arguments.binary.resolve(), arguments.output
    folders = [str(Path(folder).absolute()) for folder in arguments.folders]
    with SparkContext(appName="foldstack batch") as spark:
        spark.addFile(str(binary))
        known = spark.broadcast([(name, (out / name).read_bytes()) for name in CATALOGUES if (out / name).exists()])
        # In a task, as the driver need not see the archive.
        files, size = (0, 0) if arguments.partitions else spark.parallelize([folders], 1).map(measure).first()
        count = arguments.partitions or count_shards(files, size, spark.defaultParallelism)
        command = [binary.name, f"--threads={spark.getConf().get('spark.task.cpus', '1')}", *options]
        states = spark.parallelize(range(count), count).flatMap(lambda index: fold_shard(
            [*command, f"--shard={index}/{count}", "--", *folders], known.value, index, str(out)))
        # Otherwise the iterator would run one task at a time.
        states.persist(StorageLevel.DISK_ONLY).count()
        for file in states.toLocalIterator():
            write_file(shards, file)
    print(f"spark_batch: folded in {count} shard{'s' * (count > 1)}", file=sys.stderr)


def adopt_results(out: Path) -> None:
    """An earlier version of this script left no state. With a manifest, the merge protects and replaces its results."""
    if not (out / ".state/manifest.json").exists():
        names = [str(path.relative_to(out)) for path in sorted(out.rglob("*.folded"))]
        outputs = [name for name in names if not name.startswith(".")]
        (out / MARK / "manifest.json").write_text(json.dumps({"version": 2, "digest": "", "outputs": outputs}))
        (out / ".state").mkdir(exist_ok=True)
        (out / MARK / "manifest.json").replace(out / ".state/manifest.json")


def split_options(options: list[str]) -> tuple[list[str], list[str]]:
    """Returns those for the tasks and those for the merge."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--forget", action="append", default=[])
    parser.add_argument("--memory-limit")
    parser.add_argument("--strict", action="store_true")
    own, rest = parser.parse_known_args(options)
    both = [*["--keep"] * own.keep, *(f"--forget={condition}" for condition in own.forget),
            *[f"--memory-limit={own.memory_limit}"] * bool(own.memory_limit)]
    return [*rest, *both], [*both, *["--strict"] * own.strict]


def parse_arguments() -> tuple[argparse.Namespace, list[str]]:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folders", nargs="+", metavar="DIR", help="at the same path on every executor")
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--binary", type=Path, default=Path(__file__).resolve().parent.parent / "build/foldstack")
    parser.add_argument("--partitions", type=int, help="default: one per 256 MiB or 1000 files, or per core")
    end = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    arguments = parser.parse_args(sys.argv[1:end])
    out = arguments.output.resolve()
    if any(out.is_relative_to(Path(folder).resolve()) for folder in arguments.folders):
        parser.error("the output must lie outside the archive")
    if out.exists() and any(out.iterdir()) and not (out / MARK).exists() and not (out / ".state").exists():
        parser.error(f"'{out}' is not empty, and is no folder of a batch")
    return arguments, sys.argv[end + 1:]


def run_job(arguments: argparse.Namespace, options: list[str], shards: Path) -> int:
    for_tasks, for_merge = split_options(options)
    try:
        fold_archive(arguments, for_tasks, shards)
    except Exception as error:
        # Spark wraps a task's message in pages of tracebacks.
        cause = re.search(r"RuntimeError: (foldstack ended with status .*)", str(error))
        if not cause:
            raise
        raise SystemExit(f"spark_batch: {cause[1]}") from None
    adopt_results(arguments.output)
    merge = [arguments.binary.resolve(), "batch", "--merge", *for_merge, "-o", arguments.output, "--"]
    status = subprocess.run([*merge, *sorted(shards.iterdir())]).returncode
    return status if status >= 0 else 1


def main() -> int:
    arguments, options = parse_arguments()
    (arguments.output / MARK).mkdir(parents=True, exist_ok=True)
    with (arguments.output / MARK / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise SystemExit(f"spark_batch: another job holds the lock on '{arguments.output}'") from None
        shards = arguments.output / MARK / "shards"
        shutil.rmtree(shards, ignore_errors=True)
        try:
            return run_job(arguments, options, shards)
        finally:
            shutil.rmtree(shards, ignore_errors=True)


if __name__ == "__main__":
    sys.exit(main())
