"""An archive folded by groups, over several jobs between which files and options change."""
import json
import os
import re
from collections import Counter, defaultdict

from .. import generate
from ..case import expect, lines_of
from ..folding import as_lines, fold, totals
from ..naming import merged_event
from ..options import Drawer

LAYOUT = "{date}/{host}/*"
DATES, HOSTS = ["mon", "tue"], ["web01", "web 2", ".db"]


def file_name(text):
    return re.sub(r"^\.|[^A-Za-z0-9._-]", lambda match: f"%{ord(match[0]):02X}", text)


def result_of(item):
    if item.sample.event:
        return merged_event(item.sample.event)
    format = item.source.format
    return format if format in ("jstack", "cpuprofile", "backtrace", "goroutines") else "samples"


def fold_file(source, options):
    """By itself, and each event apart. Returns whether it is refused, and the stacks by the name of their result."""
    folded, results = fold([source], options, keeps_events_apart=True), defaultdict(list)
    for item in folded.counted:
        results[result_of(item)].append(item)
    return folded.status == 1, {name: totals(items) for name, items in results.items()}


def expected(inputs, options, keys):
    results, statuses = defaultdict(Counter), {}
    for source in inputs:
        is_refused, stacks_by_name = fold_file(source, options)
        statuses[source.path] = "failed" if is_refused else "ok"
        values = dict(zip(["date", "host"], source.path.split("/")[1:]))
        folder = "".join(f"{key}={file_name(values[key])}/" for key in keys)
        for name, stacks in stacks_by_name.items():
            results[f"{folder}{file_name(name)}.folded"].update(stacks)
    return {name: as_lines(sorted(stacks.items())) for name, stacks in results.items()}, statuses


def check_job(case, inputs, options, shard_count):
    keys = case.random.sample(["date", "host"], case.random.randint(0, 2))
    results, statuses = expected(inputs, options, keys)
    status = 3 if "failed" in statuses.values() else 0
    options = {**options, "--layout": LAYOUT, "--group-by": [",".join(keys)] * bool(keys)}

    def limits():
        return {"--memory-limit": case.random.choice([[], "16M", "1M"] if case.is_large else [[], "16M", "64K", "4K"])}

    if shard_count:
        shards = [f"shard{index}" for index in range(shard_count)]
        for index, shard in enumerate(shards):
            case.run("batch", ["archive"], {**options, **limits(), "--shard": f"{index}/{shard_count}",
                                            "--output": shard}, {0, status})
        case.run("batch", case.random.sample(shards, shard_count), {"--merge": True, **limits(), "--output": "out"},
                 {status})
    elif case.chance(0.2):
        paths = [source.path for source in case.random.sample(inputs, len(inputs))]
        (case.folder / "list").write_text("".join(path + "\n" for path in paths))
        case.run("batch", [], {**options, **limits(), "--files-from": "list", "--output": "out"}, {status})
    else:
        case.run("batch", ["archive"], {**options, **limits(), "--output": "out"}, {status})

    out = case.folder / "out"
    ledger = [json.loads(line) for line in (out / "ledger.jsonl").read_text().splitlines()]
    expect("the ledger", sorted((line["path"], line["status"]) for line in ledger), sorted(statuses.items()))
    expect("the ledger's formats", {line["path"]: line["format"] for line in ledger if line["status"] == "ok"},
           {source.path: source.format for source in inputs if statuses[source.path] == "ok"})
    expect("the results", {str(path.relative_to(out)): lines_of(path.read_bytes()) for path in out.rglob("*.folded")},
           results)


def check(case):
    def store(source, path):
        """A file that is written again gets another time, however coarse the clock is."""
        case.store(source, path)
        os.utime(case.folder / path, (0, 10**9 + len(case.commands)))

    def new_path(name):
        return f"archive/{case.random.choice(DATES)}/{case.random.choice(HOSTS)}/{name}"

    def draw_options():
        options = Drawer(case, inputs).folding("--all-events")
        if options.get("--weight") == "time":
            del options["--weight"]
        return options

    inputs = case.generate(generate.ALL, case.random.choice([1, 2, 4, 9]))
    if case.is_large:  # more files than are read at a time, or merged at a time
        inputs += [generate.folded(case.random, generate.Size(3, 4, 3, 0.9)) for _ in range(600)]
    for index, source in enumerate(inputs):
        store(source, new_path(index))
    options, shard_count = draw_options(), case.random.choice([0, 0, 0, 1, 3])
    check_job(case, inputs, options, shard_count)

    for job in range(0 if case.is_large else case.random.choice([0, 1, 2])):
        change = case.random.choice(["nothing", "add", "replace", "remove", "options"])
        if change == "options" or "--off-cpu" in options or "--event-filter" in options:
            options = draw_options()
        elif change != "nothing":
            path = new_path(f"new{job}")
            if change != "add":
                old = inputs.pop(case.random.randrange(len(inputs))).path
                (case.folder / old).unlink()
                path = old if change == "replace" else path
            if change != "remove" or not inputs:
                inputs += case.generate(generate.ALL, 1)
                store(inputs[-1], path)
        check_job(case, inputs, options, shard_count)
