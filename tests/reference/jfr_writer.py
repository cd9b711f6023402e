"""Writes JFR. A seed decides all that a reader must take from the file: ids, keys, the order of fields, encodings."""
import struct
from random import Random

from .samples import KERNEL, SECOND

PRIMITIVES = ["long", "int", "boolean", "double", "java.lang.String"]
FRAME_TYPES = ["Interpreted", "JIT compiled", "Inlined", "Native", "C++", "Kernel"]
STATES = {"RUNNABLE": "STATE_RUNNABLE", "BLOCKED": "STATE_BLOCKED_ON_MONITOR_ENTER", "WAITING": "STATE_PARKED",
          "TIMED_WAITING": "STATE_PARKED_TIMED"}
# After a field's type, `*` says that it is the key of a constant, and `[]` that it is an array.
THREAD, STACK, SYMBOL = "java.lang.Thread*", "jdk.types.StackTrace*", "jdk.types.Symbol*"
TYPES = {
    "java.lang.Thread": {"osName": "java.lang.String", "osThreadId": "long", "javaName": "java.lang.String"},
    "java.lang.Class": {"name": SYMBOL, "modifiers": "int"},
    "jdk.types.Symbol": {"string": "java.lang.String"},
    "jdk.types.Method": {"type": "java.lang.Class*", "name": SYMBOL, "hidden": "boolean"},
    "jdk.types.FrameType": {"description": "java.lang.String"},
    "jdk.types.ThreadState": {"name": "java.lang.String"},
    "jdk.types.StackFrame": {"method": "jdk.types.Method*", "lineNumber": "int", "bytecodeIndex": "int",
                             "type": "jdk.types.FrameType*"},
    "jdk.types.StackTrace": {"truncated": "boolean", "frames": "jdk.types.StackFrame[]"},
    "jdk.ExecutionSample": {"startTime": "long", "sampledThread": THREAD, "stackTrace": STACK,
                            "state": "jdk.types.ThreadState*"},
    "jdk.ObjectAllocationSample": {"startTime": "long", "eventThread": THREAD, "stackTrace": STACK, "weight": "long"},
    "jdk.JavaMonitorEnter": {"startTime": "long", "duration": "long", "eventThread": THREAD, "stackTrace": STACK},
    "jdk.CPULoad": {"startTime": "long", "machineTotal": "double"},
}
SPARE_TYPES = ["long", "boolean", "double", "java.lang.String", "long[]", "java.lang.String[]"]


def number(value, least_len=1):
    value, out = value % 2**64, bytearray()
    while len(out) < 8 and (value > 127 or len(out) + 1 < least_len):
        out.append(value & 127 | 128)
        value >>= 7
    return bytes([*out, value])


def record(kind, body, is_padded=False):
    body = number(kind) + body
    size_len = next(size for size in range(4 if is_padded else 1, 9) if len(body) + size < 128**size)
    return number(len(body) + size_len, size_len) + body


class Chunk:
    """Values are dictionaries of fields, and a constant is given as its value. A missing field is zero or empty."""

    def __init__(self, types=TYPES, random=None, start_time=0, ticks_per_second=SECOND):
        """Without `random`, it is laid out as `types` says."""
        self.random, self.is_plain = random or Random(0), not random
        self.types = {**{name: {} for name in PRIMITIVES}, **{name: self.vary(it) for name, it in types.items()}}
        self.ids = dict(zip(self.types, self.random.sample([*range(2, 60), 200, 511, 512, 2**40], len(self.types))))
        self.keys, self.unwritten, self.last_constants, self.last_metadata = {}, {}, 0, 0
        self.key_step = self.random.choice([1, 1, 2**16, -2**24])
        self.is_padded, self.body = self.random.random() < 0.3, bytearray()
        self.start_time, self.start_ticks = start_time, self.random.choice([0, 2**45])
        self.ticks_per_second = ticks_per_second

    def vary(self, fields):
        if self.is_plain or len(fields) == 1 or self.random.random() < 0.6:
            return fields
        fields = [*fields.items(), ("spare", self.random.choice(SPARE_TYPES))]
        return dict(self.random.sample(fields, len(fields)))

    def string(self, text, may_be_constant=False):
        if not text:
            return b"\0" if text is None else b"\1"
        form = 3 if self.is_plain else self.random.choice([3, 3, 4] + [5] * (max(text) < "\u0100")
                                                          + [2] * may_be_constant)
        if form == 2:
            return b"\2" + number(self.key("java.lang.String", text))
        if form == 4:
            units = memoryview(text.encode("utf-16-le")).cast("H")
            return b"\4" + number(len(units)) + b"".join(map(number, units))
        data = text.encode("utf-8" if form == 3 else "latin-1")
        return bytes([form]) + number(len(data)) + data

    def key(self, kind, value):
        """A number stands for itself."""
        if value is None or isinstance(value, int):
            return value or 0
        identity = kind, repr(value)
        if identity not in self.keys:
            data = self.string(value) if kind == "java.lang.String" else self.encode(kind, value)
            self.keys[identity] = (len(self.keys) + 1) * self.key_step
            self.unwritten.setdefault(kind, []).append(number(self.keys[identity]) + data)
        return self.keys[identity]

    def encode(self, kind, value):
        if isinstance(value, bytes):
            return value
        if kind.endswith("[]"):
            return number(len(value or [])) + b"".join(self.encode(kind[:-2], item) for item in value or [])
        if kind.endswith("*"):
            return number(self.key(kind[:-1], value))
        if kind == "java.lang.String":
            return self.string(value, may_be_constant=True)
        if kind in PRIMITIVES:
            value = value or 0
            return {"boolean": bytes([bool(value)]), "double": struct.pack(">d", -1.5)}.get(kind) or number(value)
        spares = {"long": -1, "java.lang.String": "\xe9", "long[]": [-1, 300, 2**56] * 7, "java.lang.String[]": ["a"]}
        return b"".join(self.encode(field, spares.get(field) if name == "spare" else value.get(name))
                        for name, field in self.types[kind].items())

    def add(self, kind, body):
        self.body += record(kind, body, self.is_padded)

    def event(self, kind, **fields):
        self.add(self.ids[kind], self.encode(kind, fields))

    def ticks(self, nanoseconds):
        return nanoseconds * self.ticks_per_second // SECOND

    def metadata(self):
        strings = {}

        def index(text):
            return number(strings.setdefault(str(text), len(strings)))

        def element(tag, attributes, children=()):
            return (index(tag) + number(len(attributes)) + b"".join(index(k) + index(v) for k, v in attributes.items())
                    + number(len(children)) + b"".join(children))

        def field(name, kind):
            return element("field", {"name": name, "class": self.ids[kind.rstrip("*[]")],
                                     **({"constantPool": "true"} if "*" in kind else {}),
                                     **({"dimension": 1} if "[]" in kind else {})})

        classes = [element("class", {"name": name, "id": self.ids[name]}, [field(*item) for item in fields.items()])
                   for name, fields in self.types.items()]
        root = element("root", {}, [element("metadata", {}, classes), element("region", {"gmtOffset": 0})])
        return bytes(3) + number(len(strings)) + b"".join(map(self.string, strings)) + root

    def flush(self):
        """Writes the constants so far, and the metadata, as the JVM does each second."""
        place = 68 + len(self.body)
        pools = [number(self.ids[kind]) + number(len(pool)) + b"".join(pool) for kind, pool in self.unwritten.items()]
        self.add(1, bytes(2) + number(self.last_constants and self.last_constants - place) + b"\1"
                 + number(len(pools)) + b"".join(pools))
        self.unwritten, self.last_constants, self.last_metadata = {}, place, 68 + len(self.body)
        self.add(0, self.metadata())

    def finish(self):
        self.flush()
        return struct.pack(">4sHH7QI", b"FLR\0", 2, 1, 68 + len(self.body), self.last_constants, self.last_metadata,
                           self.start_time, 0, self.start_ticks, self.ticks_per_second, 1) + self.body


def method(class_name, name):
    return {"type": {"name": {"string": class_name}}, "name": {"string": name}}


def stack_frame(frame):
    """The frame's `address` is the index of its type."""
    symbol = frame.symbol.encode("latin-1").decode()
    class_name, _, name = symbol.rpartition(".")
    return {"method": method(frame.module, symbol) if frame.module else method(class_name.replace(".", "/"), name),
            "lineNumber": int(frame.line.rpartition(":")[2]) if frame.line else 2**32 - 1,
            "type": FRAME_TYPES.index("Kernel") if frame.module == KERNEL else frame.address}


def jfr_chunk(samples, start_time, random):
    chunk = Chunk(TYPES, random, start_time, random.choice([1, 1, 3]) * SECOND)
    chunk.unwritten["jdk.types.FrameType"] = [number(key) + chunk.string(name) for key, name in enumerate(FRAME_TYPES)]
    frames = {frame: chunk.encode("jdk.types.StackFrame", stack_frame(frame))
              for frame in dict.fromkeys(frame for sample in samples for frame in sample.frames)}
    for sample in samples:
        thread = {"osName": sample.comm[:15], "osThreadId": sample.tid, "javaName": sample.comm}
        is_truncated = [frame.symbol for frame in sample.frames[:1]] == ["[truncated]"]
        stack = {"truncated": is_truncated, "frames": [frames[frame] for frame in sample.frames[is_truncated:][::-1]]}
        chunk.event(sample.event, startTime=chunk.start_ticks + chunk.ticks(sample.time - start_time),
                    sampledThread=thread, eventThread=thread, stackTrace=stack if sample.frames else None,
                    state={"name": STATES[sample.state]}, weight=sample.period, duration=chunk.ticks(sample.period))
        if random.random() < 0.1:
            chunk.event("jdk.CPULoad")
        if random.random() < 2 / len(samples):
            chunk.flush()
    return chunk.finish()


def jfr(source):
    random, samples = Random(source.style["seed"]), source.samples
    starts = sorted({0, *random.choices(range(len(samples)), k=random.choice([0, 1, 5]))})
    return b"".join(jfr_chunk(samples[start:end], samples[start].time, random)
                    for start, end in zip(starts, [*starts[1:], None]))
