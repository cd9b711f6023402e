"""Builds jitdumps, and recordings that tell all that perf knows of the files that they map."""
import os
import struct

KERNEL, USER = 1, 2
HERE = os.uname()
# Through a plain stub, that of an IFUNC, and one in .plt.got.
STUB_CALLS = """void first(void), second(void), taken(void);
static void plain(void) {}
static void *choose(void) { return plain; }
__attribute__((visibility("hidden"), ifunc("choose"))) void chosen(void);
void *work(void) { first(); chosen(); taken(); second(); return taken; }
"""


def record(kind, misc, body):
    body += bytes(-len(body) % 8)
    return struct.pack("<IHH", kind, misc, 8 + len(body)) + body


def recording(*records, host=HERE.nodename, release=HERE.release, is_monotonic=True):
    """In pipe mode, of cpu-clock, with an address, ids and a time in each sample."""
    attr = struct.pack("<IIQQQQQ", 1, 96, 0, 1, 0x7, 0, 1 << 18 | is_monotonic << 25).ljust(92, b"\0") + b"\1\0\0\0"
    features = [record(80, 0, struct.pack("<QI", number, len(text) + 1) + text.encode() + b"\0")
                for number, text in ((3, host), (4, release)) if text]
    return b"".join([b"PERFILE2", struct.pack("<Q", 16), record(64, 0, attr), *features, *records])


def mapped(path, start, size, offset=0, inode_of=None, build_id=None, pid=7, time=0, mode=USER, inode=None):
    """An MMAP2 record, with the device and inode of a file or with a build id."""
    if inode_of:
        status = os.stat(inode_of)
        inode = os.major(status.st_dev), os.minor(status.st_dev), status.st_ino
    identity = (struct.pack("<B3x20s", len(build_id), build_id) if build_id else
                struct.pack("<IIQ8x", *inode) if inode else bytes(24))
    name = os.fsencode(path) + b"\0"
    return record(10, mode | bool(build_id) << 14, struct.pack("<IIQQQ", pid, pid, start, size, offset) + identity +
                  bytes(8) + name + bytes(-len(name) % 8) + struct.pack("<IIQ", pid, pid, time))


def late_build_id(path, build_id):
    """As perf adds it when the recording ends."""
    return record(67, USER | 0x8000, struct.pack("<i20sB3x", -1, build_id, len(build_id)) + os.fsencode(path) + b"\0")


def hit(address, pid=7, time=0, mode=USER):
    return record(9, mode, struct.pack("<QIIQ", address, pid, pid, time))


def jit_record(kind, time, body):
    return struct.pack("<IIQ", kind, 16 + len(body), time) + body


def jit_load(time, start, size, name, index):
    return jit_record(0, time, struct.pack("<IIQQQQ", 7, 7, start, start, size, index) + name + b"\0" + bytes(size))


def jit_move(time, old, new, size, index):
    return jit_record(1, time, struct.pack("<IIQQQQQ", 7, 7, new, old, new, size, index))


def jit_lines(time, start, *lines):
    return jit_record(2, time, struct.pack("<QQ", start, len(lines)) + b"".join(
        struct.pack("<Qii", start + offset, line, 0) + file + b"\0" for offset, file, line in lines))


def jit_dump(is_v8=False):
    """`old` gives way to `new` at time 300, and `wanderer` moves at time 400."""
    shift = 64 * is_v8
    return b"".join([
        struct.pack("<6I2Q", 0x4a695444, 1, 40, 62, 0xdeadbeef * is_v8, 7, 50, 0),
        jit_lines(100, 0x5000, (shift, b"/src/a.js", 3), (shift + 16, b"\xff", 4), (shift + 32, b"/src/b.js", 9)),
        jit_record(4, 100, bytes(24)), jit_load(100, 0x5000, 64, b"old", 1), jit_load(110, 0x5100, 32, b"wanderer", 2),
        jit_load(300, 0x5000, 32, b"new", 3), jit_move(400, 0x5100, 0x5200, 32, 2)])


def package_index():
    """A .debug_cu_index with one unit, whose id is 5."""
    return struct.pack("<4I2Q2I6I", 5, 2, 1, 2, 0, 5, 0, 1, 1, 3, 0, 0, 40, 20)
