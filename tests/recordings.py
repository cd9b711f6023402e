"""Builds small perf.data recordings."""
import struct

KERNEL, USER = 1, 2


def mapping(mode, start, size, path, offset=0):
    return struct.pack("<IHHIIQQQ32s", 1, mode, 72, 7, 7, start, size, offset, path)


def hit(mode, address):
    return struct.pack("<IHHQII", 9, mode, 24, address, 7, 7)


def piped_recording(records):
    """Of cpu-clock, with an address and ids in each sample."""
    attr = struct.pack("<IIQQQ", 1, 64, 0, 1, 0x3).ljust(64, b"\0")
    return b"PERFILE2" + struct.pack("<QIHH", 16, 64, 0, 72) + attr + b"".join(records)
