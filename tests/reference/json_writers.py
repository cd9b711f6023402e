"""Writes an input in one of the JSON formats."""
import json
from itertools import groupby, takewhile


def as_text(document, style):
    return json.dumps(document, ensure_ascii=False, indent=style["indent"], sort_keys=style["sorts_keys"],
                      separators=None if style["indent"] else (",", ":"))


def line_number(frame, otherwise):
    return int(frame.line.partition(":")[2]) if frame.line else otherwise


def cpuprofile(source):
    step, nodes, numbers, samples = source.style["id_step"], [], {}, []

    def add_node(name, url, line):
        nodes.append({"id": (len(nodes) + 1) * step, "hitCount": 3, "children": [],
                      "callFrame": {"functionName": name, "scriptId": "1", "url": url, "lineNumber": line - 1}})
        return len(nodes) - 1

    add_node("(root)", "", 0)
    for sample in source.samples:
        node = 0
        for frame in sample.frames:
            if (node, frame) not in numbers:
                name = "" if frame.symbol.startswith("(anonymous) ") else frame.symbol
                numbers[node, frame] = add_node(name, frame.module or "", line_number(frame, 0))
                nodes[node]["children"].append(nodes[-1]["id"])
            node = numbers[node, frame]
        samples.append(nodes[node]["id"])
    times = [source.samples[0].time // 1000 - 7, *(sample.time // 1000 for sample in source.samples)]
    return as_text({"nodes": nodes[::-1] if source.style["sorts_keys"] else nodes, "startTime": times[0],
                    "endTime": max(sample.time + sample.nanoseconds for sample in source.samples) // 1000,
                    "samples": samples, "timeDeltas": [late - early for early, late in zip(times, times[1:])]},
                   source.style)


def events_of(samples, stacks, scale):
    """The leaf is opened anew for each sample, so that two with one stack stay two."""
    events, before = [], []
    times = [*(sample.time for sample in samples), samples[-1].time + samples[-1].period]
    for time, stack in zip(times, [*stacks, []]):
        kept = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before, stack[:-1]))))
        events += [{"type": "C", "frame": frame, "at": time / scale} for frame in reversed(before[kept:])]
        events += [{"type": "O", "frame": frame, "at": time / scale} for frame in stack[kept:]]
        before = stack
    return events


def speedscope(source):
    (unit, scale), indexes, profiles = source.style["unit"], {}, []
    for name, samples in groupby(source.samples, lambda sample: sample.comm):
        samples = list(samples)
        stacks = [[indexes.setdefault(frame, len(indexes)) for frame in sample.frames] for sample in samples]
        if samples[0].time is None:
            lists = {"type": "sampled", "samples": stacks, "weights": [sample.period / scale for sample in samples]}
        else:
            lists = {"type": "evented", "events": events_of(samples, stacks, scale)}
        profiles.append({"name": name, "unit": unit, "startValue": 0, "endValue": 0, **lists})
    frames = [{"name": frame.symbol, "file": frame.module, "line": line_number(frame, None)} for frame in indexes]
    return as_text({"shared": {"frames": frames}, "profiles": profiles}, source.style)


def spring_dumps(source):
    def element(frame):
        owner, _, method = frame.symbol.rpartition(".")
        return {"methodName": method, "fileName": frame.line and frame.line.partition(":")[0],
                "lineNumber": line_number(frame, -2), "className": owner, "nativeMethod": not frame.line}

    threads = [{"threadName": thread.comm, "threadId": 1, "threadState": thread.state,
                "stackTrace": list(map(element, reversed(thread.frames)))} for thread in source.samples]
    count = source.style["threads"]
    return "".join(as_text({"threads": threads[start:start + count]}, source.style)
                   for start in range(0, len(threads), count))
