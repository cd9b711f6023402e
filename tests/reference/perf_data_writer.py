"""Writes a perf.data, and the kallsyms and JIT maps that name its addresses."""
import struct
from collections import defaultdict

from .samples import KERNEL

KERNEL_START, USER_START, FUNCTION_SIZE, MAPPING_SIZE = 0xffffffff81000000, 0x500000, 0x100, 1 << 28
MMAP, COMM, SAMPLE, ATTR, FINISHED_ROUND = 1, 3, 9, 64, 68
IN_KERNEL, IN_USER = 1, 2
CHAIN_MARKS = {IN_KERNEL: 2**64 - 128, IN_USER: 2**64 - 512}
TYPE_AND_CONFIG = {"cycles": (0, 0), "instructions": (0, 1), "cpu-clock": (1, 0), "task-clock": (1, 1)}
# The event's id, the address, pid and tid, the time, the call chain, the CPU and the period.
SAMPLE_FIELDS = 1 << 16 | 0x1 | 0x2 | 0x4 | 0x20 | 0x80 | 0x100
SAMPLE_ID_ALL = 1 << 18


class Addresses:
    """Gives out places in the order of asking, so one address has another name in each process."""

    def __init__(self):
        self.modules = defaultdict(dict)

    def of(self, frame):
        starts = self.modules[frame.module]
        base = KERNEL_START if frame.module == KERNEL else USER_START
        return starts.setdefault(frame.symbol, base + (len(starts) + 1) * FUNCTION_SIZE) + frame.offset

    def write(self, symfs):
        (symfs / "tmp").mkdir(parents=True, exist_ok=True)
        kernel = {"_text": KERNEL_START, **self.modules[KERNEL], "_etext": KERNEL_START + MAPPING_SIZE}
        (symfs / "kallsyms").write_text("".join(f"{start:x} T {name}\n" for name, start in kernel.items()))
        for module, starts in self.modules.items():
            if module != KERNEL:
                text = "".join(f"{start:x} {FUNCTION_SIZE:x} {name}\n" for name, start in starts.items())
                (symfs / module[1:]).write_text(text, "latin-1")


def record(kind, mode, body):
    return struct.pack("<IHH", kind, mode, 8 + len(body)) + body


def padded(text):
    return text.encode() + b"\0" * (8 - len(text) % 8)


def side_record(kind, mode, pid, tid, body, time):
    ids = struct.pack("<ii", pid, tid)
    return record(kind, mode, ids + body + ids + struct.pack("<QQQ", time, 0, 1))


def sample_record(sample, event_id, addresses):
    chain, modes = [], []
    for frame in reversed(sample.frames):
        mode = IN_KERNEL if frame.module == KERNEL else IN_USER
        if mode not in modes:
            modes.append(mode)
            chain.append(CHAIN_MARKS[mode])
        chain.append(addresses.of(frame))
    return record(SAMPLE, modes[0], struct.pack(f"<QQiiQQQQ{len(chain)}Q", event_id, chain[1], sample.pid, sample.tid,
                                                sample.time, sample.cpu, sample.period, len(chain), *chain))


def perf_data(source, addresses):
    samples = source.samples
    events = sorted({sample.event for sample in samples})
    data = [side_record(MMAP, IN_KERNEL, -1, 0, struct.pack("<QQQ", KERNEL_START, MAPPING_SIZE, KERNEL_START)
                        + padded(KERNEL + "_text"), 0)]
    for comm, pid, tid in sorted({(sample.comm, sample.pid, sample.tid) for sample in samples if sample.pid}):
        data.append(side_record(COMM, IN_USER, pid, tid, padded(comm), 1))
        data.append(side_record(MMAP, IN_USER, pid, tid, struct.pack("<QQQ", USER_START, MAPPING_SIZE, 0)
                                + padded("//anon"), 1))
    # perf empties one CPU's buffer after the other. Samples of one time keep their order.
    for start in range(0, len(samples), source.style["round"]):
        for sample in sorted(samples[start:start + source.style["round"]], key=lambda sample: sample.time // 1000 % 3):
            data.append(sample_record(sample, events.index(sample.event) + 1, addresses))
        data.append(record(FINISHED_ROUND, 0, b""))

    attrs = [struct.pack("<IIQQQQQ", kind, 64, config, 1, SAMPLE_FIELDS, 0, SAMPLE_ID_ALL).ljust(64, b"\0")
             for kind, config in map(TYPE_AND_CONFIG.get, events)]
    ids, body = [struct.pack("<Q", index + 1) for index in range(len(events))], b"".join(data)
    if source.style["is_piped"]:
        records = [record(ATTR, 0, attr + event_id) for attr, event_id in zip(attrs, ids)]
        return b"".join([b"PERFILE2", struct.pack("<Q", 16), *records, body])
    table = b"".join(attr + struct.pack("<QQ", 104 + 8 * index, 8) for index, attr in enumerate(attrs))
    table_start = 104 + 8 * len(ids)
    header = b"PERFILE2" + struct.pack("<6Q", 104, 80, table_start, len(table), table_start + len(table), len(body))
    return b"".join([header.ljust(104, b"\0"), *ids, table, body])
