"""The fuzzers and their seeds. As a program, runs them side by side."""
import argparse
import gzip
import lzma
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Callable, NamedTuple

import json_files
import pprof_files
from perf_layouts import SEEDS as PERF_DATA_SEEDS
from program import CORPORA, ENVIRONMENT, RELEASE, ROOT, run
from reference import generate
from reference.jfr_writer import jfr
from symbol_files import STUB_CALLS, jit_dump, package_index

TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in ROOT.glob("tests/fuzz/fuzz_*.c"))
NO_PROFILES = ("commands", "batch_state", "binary", "jit_dump")  # their seeds are no input of a command
FOUND = ROOT / "tests/fuzz/found"
SEALED_ROOT = "corpora/perf-data/root"  # FUZZ_ROOT of tests/fuzz/target.h
# Leaks are looked for once, at the end. To see whole stacks of allocations, run a target on its finding.
QUICK = {**ENVIRONMENT, "ASAN_OPTIONS": "exitcode=99:malloc_context_size=4:quarantine_size_mb=8"}


def program_of(target):
    return ROOT / f"build/fuzz/fuzz_{target}"


def files(*patterns, but=()):
    """The contents of the files that match, from the root of the repository."""
    paths = sorted(path for pattern in patterns for path in ROOT.glob(pattern)
                   if path.is_file() and not path.name.startswith(but))
    return [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in paths]


def texts(*prefixes, but=()):
    return files(*(pattern for prefix in prefixes for pattern in
                   (f"corpora/{prefix}*.txt*", f"corpora/{prefix}*.json", f"tests/cases/{prefix}*")), but=but)


def with_logs(seeds):
    """Also as Kubernetes logs them."""
    return seeds + [re.sub(rb"(?m)^", b"10:00:01 stderr F ", seed) for seed in seeds]


def folded_corpora():
    names = ["cxx-fp.txt", "rust-fp.txt", "node-jit.txt", "odd-names.txt", "jstack-21.txt"]
    commands = [[name] for name in names] + [["diff", "cxx-fp.txt", "cxx-dwarf.txt"]]
    return [run(*command, cwd=CORPORA, binary=RELEASE).stdout for command in commands]


def jfr_recordings():
    """Real ones are mostly metadata, and too long to mutate well."""
    return [jfr(generate.jfr(Random(seed), generate.Size(12, 4, 3, 0.5))) for seed in range(24)]


def batch_states():
    """In the form that fuzz_batch_state.c describes."""
    state = ROOT / "tests/stored/batch-1/out/.state"
    rows = [line.split("\t") for line in (state / "journal.tsv").read_text().splitlines()]
    journal = "".join("\t".join([row[0], "0123456789abcdef" * 2, *row[2:9], "@", "1", "\n"]) for row in rows)
    manifest = (state / "manifest.json").read_bytes()
    return [b"\0".join([manifest, journal.encode(), re.sub(rb"(?m)^(?=.)", b"cycles;", text)])
            for text in folded_corpora()]


def binaries():
    """Small libraries with stubs and MiniDebugInfo, and the index of a .dwp file."""
    with tempfile.TemporaryDirectory() as folder:
        library, mini, seeds = Path(folder, "lib"), Path(folder, "mini"), [package_index()]
        for prefix in ("", "aarch64-linux-gnu-"):
            subprocess.run([f"{prefix}gcc", "-O1", "-shared", "-fPIC", "-nostdlib", "-xc", "-", "-o", library,
                            "-Wl,-z,noseparate-code,-z,norelro"], input=STUB_CALLS, text=True, check=True)
            mini.write_bytes(lzma.compress(library.read_bytes(), preset=0, check=lzma.CHECK_NONE))
            subprocess.run([f"{prefix}objcopy", f"--add-section=.gnu_debugdata={mini}", library], check=True)
            seeds.append(library.read_bytes())
    return seeds


def all_inputs():
    return [seed for target in TARGETS if target not in NO_PROFILES for seed in seeds_for(target)]


class Seeds(NamedTuple):
    make: Callable
    longest: int = 1000  # bytes of an input; short ones run faster
    is_lines: bool = True  # so a piece from the middle of a seed is a seed too


SEEDS = {
    "backtrace": Seeds(lambda: with_logs(texts("backtrace"))),
    "batch_state": Seeds(batch_states, 3000, is_lines=False),
    "binary": Seeds(binaries, 8000, is_lines=False),
    "commands": Seeds(all_inputs, 10000, is_lines=False),
    "cpuprofile": Seeds(lambda: json_files.small_seeds("cpuprofile"), 2000, is_lines=False),
    "folded": Seeds(lambda: texts("folded") + folded_corpora()),
    "jit_dump": Seeds(lambda: [jit_dump(), jit_dump(is_v8=True), *files("corpora/jitdump/*.dump")], is_lines=False),
    "jfr": Seeds(jfr_recordings, 6000, is_lines=False),
    "goroutines": Seeds(lambda: with_logs(texts("goroutines"))),
    "lockstat": Seeds(lambda: texts("lockstat")),
    "perf_data": Seeds(lambda: files("corpora/perf-data/*.data") + PERF_DATA_SEEDS, 10000, is_lines=False),
    "perf_text": Seeds(lambda: texts("", but=("folded", "lockstat", "jstack", "jcmd", "jhsdb", "javacore", "stacks",
                                              "backtrace", "goroutines"))),
    "pprof": Seeds(lambda: files("corpora/pprof/*.gz") + [pprof_files.with_everything().bytes()], 2500, is_lines=False),
    "speedscope": Seeds(lambda: json_files.small_seeds("speedscope"), 2000, is_lines=False),
    "spring_dump": Seeds(lambda: json_files.small_seeds("spring"), 2000, is_lines=False),
    "stacks": Seeds(lambda: with_logs(texts("stacks"))),
    "thread_dump": Seeds(lambda: texts("jstack", "jcmd", "jhsdb", "javacore")),
}


def seeds_for(target):
    return SEEDS[target].make()


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_for(target)):
        (folder / f"seed-{number}").write_bytes(seed)


def write_pieces(target, folder):
    """The fuzzer reads only the start of a long seed."""
    longest = SEEDS[target].longest
    for number, text in enumerate(seeds_for(target)):
        for at in range(0, len(text), max(len(text) // 8, longest)):
            (folder / f"piece-{number}-{at}").write_bytes(text[at:at + longest].partition(b"\n")[2])


def start(program, *arguments, cwd=ROOT, stdout=subprocess.PIPE, env=ENVIRONMENT):
    return subprocess.run([program, "-timeout=25", *arguments], cwd=cwd, env=env, stdout=stdout,
                          stderr=subprocess.STDOUT, text=True, errors="replace")


def prepare(folder, targets):
    """Copies all that the fuzzers need, so that the tree may change while they run."""
    shutil.copytree(ROOT / SEALED_ROOT, folder / SEALED_ROOT, dirs_exist_ok=True)
    for target in targets:
        write_seeds(target, folder / target / "corpus")
        if SEEDS[target].is_lines:
            write_pieces(target, folder / target / "corpus")
        shutil.copy(program_of(target), folder / target)


def fuzz(target, seconds, folder, found):
    own = folder / target
    (found / target).mkdir(parents=True, exist_ok=True)
    with open(own / "log", "w") as log:
        done = start(own / program_of(target).name, f"-max_total_time={seconds}", "-entropic=0", "-detect_leaks=0",
                     f"-max_len={SEEDS[target].longest}", f"-artifact_prefix={found / target}/",
                     own / "corpus", cwd=folder, stdout=log, env=QUICK)
    lines = (own / "log").read_text(errors="replace").splitlines()
    shown = lines[-60:] if done.returncode else [line for line in lines if re.match(r"#\d+\s+DONE", line)]
    print(f"{target}:", *shown, sep="\n  ", flush=True)
    return done.returncode


def main():
    parser = argparse.ArgumentParser(prog="scripts/fuzz", description="Runs the fuzzers side by side.")
    parser.add_argument("--folder", type=Path, help="for programs, corpora, logs and findings "
                        "(default: build/fuzz/work, with findings in tests/fuzz/found)")
    parser.add_argument("seconds", type=int, nargs="?", default=600)
    parser.add_argument("targets", nargs="*", default=TARGETS, help=f"of {', '.join(TARGETS)} (default: all)")
    given = parser.parse_args()
    if not set(given.targets) <= set(TARGETS):
        parser.error(f"the targets are {', '.join(TARGETS)}")
    folder = (given.folder or ROOT / "build/fuzz/work").resolve()
    found = folder / "found" if given.folder else FOUND
    prepare(folder, given.targets)
    print(f"fuzzing in {folder}", flush=True)
    with ThreadPoolExecutor(len(given.targets)) as pool:
        return any(list(pool.map(lambda target: fuzz(target, given.seconds, folder, found), given.targets)))


if __name__ == "__main__":
    sys.exit(main())
