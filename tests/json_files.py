"""Small documents of the JSON formats, as Python's values."""
import json


def text(document, **options):
    return json.dumps(document, **{"separators": None if options.get("indent") else (",", ":"), **options}).encode()


def node(number, name, *children, url="file:///srv/app.js", line=0):
    frame = {"functionName": name, "scriptId": "7", "url": "" if name.startswith("(") else url, "lineNumber": line,
             "columnNumber": 3}
    return {"id": number, "callFrame": frame, "hitCount": 99, **({"children": list(children)} if children else {})}


def cpuprofile(**changes):
    nodes = [node(1, "(root)", 2, 3), node(2, "(idle)"), node(3, "", 4, 15), node(4, "work", line=6),
             node(15, "a;b", 6, line=9), node(6, "work", line=6)]
    return {"nodes": nodes, "startTime": 5000000, "endTime": 5001000, "samples": [4, 15, 4, 2, 1, 6],
            "timeDeltas": [100, 10, 20, 40, 80, 160], **changes}


def sampled(samples=((0, 1), (0, 1, 2), (0,)), weights=(10, 2, 3), unit="none", name="one"):
    return {"type": "sampled", "name": name, "unit": unit, "startValue": 0, "endValue": 0,
            "samples": [list(stack) for stack in samples], "weights": list(weights)}


def evented(events="O0@1 O1@2 C1@4.5 O2@4.5 C2@7 C0@8 O1@10 C1@11", unit="milliseconds", name="one"):
    """An event is O or C, a frame's index, `@` and a time."""
    return {"type": "evented", "name": name, "unit": unit, "startValue": 0, "endValue": 20,
            "events": [{"type": word[0], "frame": int(word[1:].partition("@")[0]),
                        "at": json.loads(word.partition("@")[2])} for word in events.split()]}


def speedscope(*profiles, **changes):
    frames = [{"name": "main", "file": "/srv/app.py", "line": 3, "col": None}, {"name": "f"}, {"name": "g"}]
    return {"$schema": "https://www.speedscope.app/file-format-schema.json", "shared": {"frames": frames},
            "profiles": list(profiles), **changes}


def java_frame(method, line=7):
    owner, _, name = method.rpartition(".")
    return {"classLoaderName": "app", "moduleName": None, "methodName": name, "fileName": "A.java", "lineNumber": line,
            "nativeMethod": line == -2, "className": owner}


def java_thread(name, state, *frames):
    """Frames go from the root to the leaf. A monitor has a frame too, which is no part of the stack."""
    return {"threadName": name, "threadId": 9, "lockName": None, "threadState": state, "stackTrace": list(frames[::-1]),
            "lockedMonitors": [{"className": "L", "lockedStackFrame": java_frame("L.hold")}]}


def spring():
    return {"threads": [java_thread("exec-1", "RUNNABLE", java_frame("a.A.run"), java_frame("a.A.work", 12)),
                        java_thread("exec-2", "BLOCKED", java_frame("a.A.run")),
                        java_thread("io", "RUNNABLE", java_frame("a.A.run"), java_frame("a.Native.recv", -2))]}


def small_seeds(kind):
    documents = {
        "cpuprofile": [cpuprofile(), {"id": 1, "result": {"profile": cpuprofile(timeDeltas=[9, -3, 1.5, 0, 1e3, 2])}},
                       {"nodes": [{**node(2, "é\n\U0001f525"), "parent": 1}, node(1, "(root)")], "samples": [2]}],
        "speedscope": [speedscope(sampled()), speedscope(evented(), sampled(weights=(0.5, 1e-7, 2**63), unit="bytes")),
                       speedscope(sampled(unit="seconds"), exporter="foldstack")],
        "spring": [spring(), spring()["threads"][:1]],
    }[kind]
    return [*map(text, documents), text(documents[0], sort_keys=True), text(documents[-1], indent=1),
            b"$ cat\n" + text(documents[-1]) * 2]
