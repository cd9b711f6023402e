"""A generated archive, with what it must fold to."""
import gzip
import json
import random
import sqlite3
from collections import Counter, defaultdict
from contextlib import closing

from program import compress, sample, weights

BY_HOST = ["--layout={day}/{host}/*", "--group-by=host"]


def make_archive(folder, count):
    """Returns the weights by result file, and the status by path."""
    chance, want, statuses = random.Random(count), defaultdict(Counter), {}
    dump = '"main" #1 prio=5 runnable\n\tat A.f(A.java:1)\n\n'
    in_zstd = compress("zstd", sample("packed").encode())
    for index in range(count):
        host, leaf, period = f"web{chance.randrange(7)}", f"f{chance.randrange(50)}", chance.randint(1, 99)
        text = sample("main", leaf, period=period)
        counted = {"cycles": {f"app;main;{leaf}": period}}
        data, status, stacks = chance.choice([
            (text.encode(), "ok", counted),
            (gzip.compress(text.encode()), "ok", counted),
            (in_zstd, "ok", {"cycles": {"app;packed": 1}}),
            ((text + sample("g", event="a:b")).encode(), "ok", {**counted, "a%3Ab": {"app;g": 1}}),
            (dump.encode(), "ok", {"jstack": {"main;A.f": 1}}),
            (f"a;{leaf} 2\n".encode(), "ok", {"samples": {f"a;{leaf}": 2}}),
            ((text + text[:-9]).encode(), "partial", counted),
            (in_zstd[:12], "failed", {}),
            (b"Dear diary,\n", "skipped", {}),
        ])
        path = folder / f"day{index // 100}" / host / f"file{index}"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        statuses[str(path)] = status
        for event, more in stacks.items():
            want[f"host={host}/{event}.folded"].update(more)
    return dict(want), statuses


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def tree(out):
    return {str(path.relative_to(out)): path.is_file() and path.read_bytes() for path in out.rglob("*")}


def results(out):
    found = {str(path.relative_to(out)): path.read_text() for path in out.rglob("*.folded")}
    assert all(list(weights(text)) == sorted(weights(text)) and len(weights(text)) == text.count("\n")
               for text in found.values())
    return {name: weights(text) for name, text in found.items()}


def ledger(out):
    return {line["path"]: line for line in map(json.loads, (out / "ledger.jsonl").read_text().splitlines())}


def ask_catalogue(out, query):
    with closing(sqlite3.connect(out / ".state/catalogue.sqlite")) as catalogue:
        return catalogue.execute(query).fetchall()


def summary(out):
    return results(out), {path: line["status"] for path, line in ledger(out).items()}
