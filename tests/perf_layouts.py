"""Recordings that need other hardware or another kernel, written from the kernel's perf_event.h and perf's sources."""
import struct

from recordings import KERNEL, USER, mapping

IP, TID, TIME, READ, CHAIN, PERIOD, RAW, BRANCHES, REGISTERS = 0x1, 0x2, 0x4, 0x10, 0x20, 0x100, 0x400, 0x800, 0x1000
INHERIT, TRAILERS, DEFER = 1 << 1, 1 << 18, 3 << 38
IN_KERNEL, IN_USER, DEFERRED = 2**64 - 128, 2**64 - 512, 2**64 - 640
KERNEL_CODE = 0xffffffff81000000
# Each of the files /a to /d is mapped to one page, so a frame's name tells its address.
A, B, C, D = 0x1010, 0x2010, 0x3010, 0x4010
# Addresses in corpora/perf-data/root/srv/demo/leaf.
LEAF, MIDDLE_START, IN_MIDDLE, IN_OUTER = 0x400154, 0x400164, 0x400170, 0x40019c


def words(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def record(kind, body, misc=0):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def event(fields, kind=1, config=0, flags=0, read=0, branches=0, registers=0, id=1):
    attr = struct.pack("<II", kind, 128) + words(config, 1, IP | TID | TIME | PERIOD | fields, read, flags, 0, 0, 0,
                                                 branches, registers)
    return record(64, attr.ljust(128, b"\0") + words(id))


def sample(rest, tid=7, time=1, period=1, ip=A, mode=USER, pid=7):
    return record(9, words(ip, tid << 32 | pid, time, period) + rest, mode)


def chain(*addresses):
    return words(len(addresses), *addresses)


def raw(data):
    data += bytes(-(len(data) + 4) % 8)
    return struct.pack("<I", len(data)) + data


def recording(head, *records, trailer=b""):
    setup = [record(3, struct.pack("<II8s", 7, tid, name)) for tid, name in [(7, b"main"), (8, b"worker")]]
    setup += [mapping(USER, start & ~0xfff, 4096, path) for start, path in zip([A, B, C, D], b"/a /b /c /d".split())]
    setup = [record(entry[0], entry[8:] + trailer, entry[4]) for entry in setup]
    return b"PERFILE2" + words(16) + head + b"".join([*setup, *records])


NEW_STATES = '{ 0x01, "S" }, { 0x02, "D" }, { 0x10, "X" }, { 0x20, "Z" }, { 0x80, "I" }'
OLD_STATES = '{ 1, "S"} , { 2, "D" }, { 16, "Z" }, { 32, "X" }, { 64, "x" }, { 512, "P" }'


def tracing_data(previous_at, state_at, next_at, states):
    def file(text):
        return words(len(text)) + text.encode()

    fields = [("pid_t prev_pid", previous_at, 4), ("long prev_state", state_at, 8), ("pid_t next_pid", next_at, 4)]
    text = "name: sched_switch\nID: 300\nformat:\n" + "".join(
        f"\tfield:{name};\toffset:{at};\tsize:{size};\tsigned:1;\n" for name, at, size in fields)
    text += f'\nprint fmt: "%s", __print_flags(REC->prev_state, "|", {states})\n'
    data = b"\x17\x08\x44tracing0.6\0\0\x08" + struct.pack("<I", 4096) + b"header_page\0" + file("")
    data += b"header_event\0" + file("") + struct.pack("<II", 0, 1) + b"sched\0" + struct.pack("<I", 1) + file(text)
    data += bytes(16 + -len(data) % 8)
    return record(66, words(len(data))) + data


def switches(previous_at=28, state_at=40, next_at=64, states=NEW_STATES, preempted=256, dead=16):
    """Threads 7 and 8 take turns on a CPU, until 8 exits."""
    def switch(time, previous, state, place):
        data = bytearray(next_at + 8)
        for at, value in [(previous_at, previous), (state_at, state), (next_at, 15 - previous)]:
            struct.pack_into("<I", data, at, value)
        return sample(chain(IN_USER, place) + raw(bytes(data)), previous, time)

    return recording(event(CHAIN | RAW, 2, 300) + tracing_data(previous_at, state_at, next_at, states),
                     switch(1000, 7, 1, A), switch(2000, 8, preempted, B), switch(4000, 7, 2, C),
                     switch(8000, 8, dead, D))


def waits(is_raw):
    """As perf record --off-cpu writes them. The newer layout has long waits one by one, with the tid first."""
    summed = 0xffffffff << 32
    head = event(RAW if is_raw else CHAIN, config=10) + record(78, words(2, 1) + b"offcpu-time\0")
    if not is_raw:
        return recording(head, sample(chain(IN_USER, A, B), 8, summed, 700), sample(chain(IN_USER, C), 7, summed, 5))
    return recording(head, *(sample(raw(struct.pack("<IIQ", *wait) + frames + words(0)), 0, time, 0, 0, pid=0)
                             for time, wait, frames in [(50, (8, 7, 600), chain(IN_USER, A, B)),
                                                        (summed, (7, 8, 100), chain(IN_USER, A, B)),
                                                        (summed, (7, 7, 5), chain(IN_USER, C))]))


def counters(flags, *readings):
    """A reading is a tid and the counter's value, or None where a new thread gets that tid."""
    return recording(event(READ, flags=flags | TRAILERS, read=0x4 | 0x8), *(
        sample(words(1, value, 1), tid, time) if value else
        record(7, struct.pack("<4I", 7, 7, tid, 7) + words(time, tid << 32 | 7, time))
        for time, (tid, value) in enumerate(readings, 1)), trailer=words(7 << 32 | 7, 0))


def branches(extras=0):
    """--call-graph lbr. The frame pointer leads to D, which is false."""
    def calls(*pairs):
        return (words(len(pairs)) + (words(0) if extras & 1 << 17 else b"") +
                b"".join(words(source, target, 0) for source, target in pairs) +
                (words(*[D] * len(pairs)) if extras & 1 << 19 else b""))

    return recording(event(CHAIN | BRANCHES, 0, branches=1 | 1 << 11 | extras),
                     sample(chain(IN_USER, A, D) + calls((B, A), (C, B))),
                     sample(chain(IN_KERNEL, KERNEL_CODE, IN_USER, B, D) + calls((C, B)), ip=KERNEL_CODE, mode=KERNEL),
                     sample(chain(IN_USER, C, D) + calls(), ip=C))


def deferred():
    def waiting(tid, time, cookie, period):
        return sample(chain(IN_KERNEL, KERNEL_CODE, DEFERRED, cookie), tid, time, period, KERNEL_CODE, KERNEL)

    def frames(tid, time, cookie, *addresses):
        return record(22, words(cookie) + chain(*addresses) + words(tid << 32 | 7, time), USER)

    return recording(event(CHAIN, flags=TRAILERS | DEFER),
                     waiting(7, 1, 11, 1), waiting(8, 2, 12, 2), waiting(7, 3, 11, 4), frames(8, 4, 12, C),
                     frames(7, 5, 11, A, B), waiting(7, 6, 11, 8),  # comes after its chain
                     waiting(8, 7, 13, 16), frames(8, 8, 14, D),  # its chain is lost
                     sample(chain(DEFERRED, 15), 7, 9, 32, B), trailer=words(7 << 32 | 7, 0))


def arm_leaves(machine=b"aarch64"):
    def with_link(link, period, *frames):
        return sample(chain(IN_USER, *frames) + words(2, link), period=period, ip=frames[0])

    named = record(80, words(6) + struct.pack("<I64s", 64, machine)) if machine else b""
    return recording(event(CHAIN | REGISTERS, registers=1 << 30) + named,
                     mapping(USER, 0x400000, 4096, b"/srv/demo/leaf"),
                     with_link(IN_MIDDLE, 1, LEAF, IN_OUTER),
                     with_link(IN_MIDDLE | 0x35 << 48, 2, LEAF, IN_OUTER),  # signed
                     with_link(IN_MIDDLE, 4, IN_MIDDLE, IN_OUTER),  # left over from a call that has returned
                     with_link(IN_OUTER, 8, MIDDLE_START),  # not saved yet
                     with_link(IN_MIDDLE, 16, A, IN_OUTER))  # in a file that is missing


def losses(misc):
    return recording(event(0), sample(b""), record(13, words(4321), misc))


SEEDS = [switches(), switches(states=OLD_STATES), waits(False), waits(True), branches(), branches(5 << 17), deferred(),
         counters(INHERIT, (7, 5), (8, 3), (8, None), (8, 9)), arm_leaves(), losses(1 << 15)]
