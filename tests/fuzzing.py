"""The fuzzers and their seeds. As a program: fuzzing.py [SECONDS [TARGET]...] runs them, one to a CPU."""
import gzip
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

from program import CORPORA, ENVIRONMENT, RELEASE, ROOT, run

TARGETS = sorted(path.stem.removeprefix("fuzz_") for path in ROOT.glob("tests/fuzz/fuzz_*.c"))
FOUND = ROOT / "tests/fuzz/found"
TEXT_TARGETS = {"jstack": "thread_dump", "jcmd": "thread_dump", "jhsdb": "thread_dump", "lockstat": "lockstat",
                "folded": "folded"}


def texts_for(target):
    paths = [*CORPORA.glob("*.txt*"), *CORPORA.glob("*.json"), *ROOT.glob("tests/cases/*")]
    return [gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes() for path in sorted(paths)
            if TEXT_TARGETS.get(path.name.split("-")[0], "perf_text") == target]


def folded_corpora():
    names = ["cxx-fp.txt", "rust-fp.txt", "node-jit.txt", "odd-names.txt", "jstack-21.txt"]
    commands = [[name] for name in names] + [["diff", "cxx-fp.txt", "cxx-dwarf.txt"]]
    return [run(*command, cwd=CORPORA, binary=RELEASE).stdout for command in commands]


def batch_states():
    """In the form that fuzz_batch_state.c describes."""
    state = ROOT / "tests/stored/batch-1/out/.state"
    rows = [line.split("\t") for line in (state / "journal.tsv").read_text().splitlines()]
    journal = "".join("\t".join([row[0], "0123456789abcdef" * 2, *row[2:9], "@", "1", "\n"]) for row in rows)
    manifest = (state / "manifest.json").read_bytes()
    return [b"\0".join([manifest, journal.encode(), re.sub(rb"(?m)^(?=.)", b"cycles;", text)])
            for text in folded_corpora()]


def seeds_for(target):
    if target == "perf_data":
        return [path.read_bytes() for path in sorted(CORPORA.glob("perf-data/*.data")) if path.is_file()]
    if target == "batch_state":
        return batch_states()
    return texts_for(target) + (folded_corpora() if target == "folded" else [])


def write_seeds(target, folder):
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds_for(target)):
        (folder / f"seed-{number}").write_bytes(seed)


def start(target, *arguments):
    return subprocess.run([ROOT / f"build/fuzz/fuzz_{target}", "-timeout=25", *arguments], cwd=ROOT, env=ENVIRONMENT,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")


def fuzz(target, seconds):
    corpus = ROOT / "build/fuzz/corpus" / target
    write_seeds(target, corpus)
    (FOUND / target).mkdir(parents=True, exist_ok=True)
    done = start(target, f"-max_total_time={seconds}", f"-max_len={16384 if target == 'perf_data' else 3000}",
                 "-entropic=0", f"-artifact_prefix={FOUND / target}/", corpus)
    lines = [line for line in done.stdout.splitlines() if not re.match(r'#\d+\s+(NEW|REDUCE|pulse)|"|\tNEW_', line)]
    print(f"{target}:", *lines[-60 if done.returncode else -1:], sep="\n  ", flush=True)
    return done.returncode


if __name__ == "__main__":
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        sys.exit(any(list(pool.map(lambda target: fuzz(target, (sys.argv[1:] or [600])[0]), sys.argv[2:] or TARGETS))))
