"""Runs the program under test: the sanitizer build, unless a test needs the release's speed or allocator."""
import ctypes
import functools
import os
import platform
import re
import subprocess
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORPORA = ROOT / "corpora"
SANITIZED = ROOT / "build/asan/foldstack"
RACE_CHECKED = ROOT / "build/tsan/foldstack"
TINY = ROOT / "build/tiny/foldstack"
RELEASE = ROOT / "build/foldstack"
# A sanitizer's own status would be 1, which foldstack uses too.
ENVIRONMENT = {**os.environ, "ASAN_OPTIONS": "exitcode=99", "UBSAN_OPTIONS": "exitcode=99"}
ENVIRONMENT.pop("DEBUGINFOD_URLS", None)
COMMANDS = ["collapse", "runs", "bursts", "report", "flamegraph", "diff", "batch", "trend"]
TINY_CHUNKS = ["-j", "4", "--chunk-size", "64"]


def command_for(binary):
    """Older ThreadSanitizers cannot start under the address randomisation of newer kernels."""
    fixed_addresses = ["setarch", platform.machine(), "-R"]
    if Path(binary).parent == RACE_CHECKED.parent and not subprocess.run([*fixed_addresses, "true"]).returncode:
        return [*fixed_addresses, binary]
    return [binary]


def run(*arguments, stdin=b"", status=0, binary=SANITIZED, **options):
    """Returns the finished process, with its messages as text in `said`."""
    options.setdefault("stdout", subprocess.PIPE)
    options.setdefault("env", ENVIRONMENT)
    done = subprocess.run([*command_for(binary), *map(str, arguments)],
                          input=stdin.encode() if isinstance(stdin, str) else stdin,
                          stderr=subprocess.PIPE, timeout=120, **options)
    done.said = done.stderr.decode()
    assert done.returncode in (status if isinstance(status, tuple) else (status,)), done.said
    return done


@functools.cache
def options_of(command):
    return frozenset(re.findall(r"(?m)^  (?:-\w,|   ) (--[\w-]+)", run(command, "--help").stdout.decode()))


def fold(text, *arguments):
    """The output for clean text, which must be the same in tiny chunks and draw no warning."""
    whole = run("--strict", *arguments, stdin=text).stdout
    assert run("--strict", *arguments, *TINY_CHUNKS, stdin=text).stdout == whole
    return whole.decode(errors="surrogateescape")


def weights(folded):
    text = folded.decode(errors="surrogateescape") if isinstance(folded, bytes) else folded
    return Counter({line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in text.split("\n")[:-1]})


def sample(*frames, comm="app", ids="   12", cpu=0, time=1.0, period=1, event="cycles"):
    """A sample as perf prints it. Frames go from the root to the leaf, and get a module if they have none."""
    lines = [f"{comm} {ids} [{cpu:03}] {time:12.6f}: {period:10} {event}: \n"]
    for index, frame in enumerate(reversed(frames)):
        lines.append(f"\t{0x1000 + index:16x} {frame if ' (' in frame else frame + '+0x1 (/bin/app)'}\n")
    return "".join(lines) + "\n"


def zstd_frame(data):
    """With a checksum, as the zstd program writes it. Only its library comes with the build."""
    library, checksum_flag = ctypes.CDLL("libzstd.so.1"), 201
    library.ZSTD_createCCtx.restype, library.ZSTD_compress2.restype = ctypes.c_void_p, ctypes.c_ssize_t
    context, out = ctypes.c_void_p(library.ZSTD_createCCtx()), ctypes.create_string_buffer(2 * len(data) + 100)
    library.ZSTD_CCtx_setParameter(context, checksum_flag, 1)
    size = library.ZSTD_compress2(context, out, ctypes.c_size_t(len(out)), data, ctypes.c_size_t(len(data)))
    library.ZSTD_freeCCtx(context)
    assert size > 0
    return out[:size]


def compress(tool, data, *options):
    if tool == "zstd" and not options:
        return zstd_frame(data)
    return subprocess.run([tool, "-c", *options], input=data, stdout=subprocess.PIPE, check=True).stdout
