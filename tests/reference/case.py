"""One case: its seed decides the inputs, how they are stored, the options and the number of threads."""
import gzip
import shlex
import subprocess
from itertools import zip_longest
from random import Random

from program import ENVIRONMENT, compress

from . import generate
from .options import words
from .perf_data_writer import Addresses
from .writers import TEXT_WRITERS, write


class Mismatch(Exception):
    pass


def decompress(name, data):
    if name.endswith(".zst"):
        return compress("zstd", data, "-dq")
    return gzip.decompress(data) if name.endswith(".gz") else data


def lines_of(data):
    *lines, rest = data.decode("latin-1").split("\n")
    expect("what follows the last line end", rest, "")
    return lines


def as_unicode(text):
    """As a name stands in JSON, pprof and SVG."""
    return text.encode("latin-1").decode(errors="replace")


def as_shown(text):
    """As a name stands in a table."""
    return text.encode("latin-1").decode(errors="backslashreplace")


def expect(what, got, want):
    """Tells the first place at which two lists or dictionaries differ."""
    if got == want:
        return
    if isinstance(got, dict) and isinstance(want, dict):
        for key in [*want, *got]:
            expect(f"{what}, at {key!r}", got.get(key), want.get(key))
    if isinstance(got, list) and isinstance(want, list):
        for index, (one, other) in enumerate(zip_longest(got, want)):
            expect(f"{what}, item {index + 1} of {len(got)} (of {len(want)} in the reference)", one, other)
    raise Mismatch(f"{what}\n  foldstack: {got!r:.1000}\n  reference: {want!r:.1000}")


def expect_near(what, got, want, margin):
    if not abs(got - want) <= margin:
        expect(what, got, float(want))


class Case:
    def __init__(self, name, seed, is_large, binary, folder):
        self.random = Random(f"{name} {seed}")
        self.seed, self.is_large, self.binary, self.folder = seed, is_large, binary, folder
        self.addresses = Addresses()
        self.piped = None  # the file that is sent to standard input
        self.commands = []  # as a shell would take them

    def chance(self, share):
        return self.random.random() < share

    def generate(self, kinds, count):
        """Mostly of one kind. Of a large case's inputs the first is large, and the seeds take its shapes in turn."""
        first_kind = kinds[self.seed // 2 % len(kinds)]
        kinds = kinds if self.chance(0.3) else [self.random.choice(kinds)]
        sizes = [generate.small_size(self.random) for _ in range(count)]
        makers = self.random.choices(kinds, k=count)
        if self.is_large:
            sizes[0], makers[0] = [generate.WIDE, generate.DEEP][self.seed % 2], first_kind
        return [make(self.random, size) for make, size in zip(makers, sizes)]

    def store(self, source, path, keeps_text=False):
        """Plain or compressed, in one stream or several, and in the forms of text that must make no difference."""
        data = write(source, self.addresses)
        is_wide = False
        if source.format in TEXT_WRITERS and not keeps_text and self.chance(0.25):
            data = data.replace(b"\n", b"\r\n")
            is_wide = b"\xff" not in data and self.chance(0.7)
            data = data.decode().encode("utf-16") if is_wide else data
        # Only where a stream ends can a decoder of UTF-16 get half a character.
        if self.chance(0.7 if is_wide else 0.3):
            cuts = sorted(self.random.sample(range(len(data)), self.random.choice([0, 0, 1, 3]) + 2 * is_wide))
            parts = [data[start:end] for start, end in zip([0, *cuts], [*cuts, None])]
            is_gzip = self.chance(0.6)
            data = b"".join(gzip.compress(part, 1) if is_gzip else compress("zstd", part, "-1") for part in parts)
        (self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / path).write_bytes(data)
        source.path = path

    def inputs(self, kinds, count=None, keeps_text=False):
        """Generates and stores inputs. One of them may come through a pipe."""
        inputs = self.generate(kinds, count or self.random.choice([1, 1, 1, 2, 2, 5]))
        for index, source in enumerate(inputs):
            self.store(source, f"input{index}", keeps_text)
        if self.chance(0.25):
            source = self.random.choice(inputs)
            self.piped, source.path = source.path, "-"
        return inputs

    def tuning(self):
        """Options that must not change the result."""
        options = {"--threads": self.random.choice([1, 2, 2, 3, 4, 9] + [200] * self.is_large)}
        # Some caches last only for a chunk, so chunks must often be large too.
        sizes = ["4K", "64K", "8M"] if self.is_large else [1, 300, 5000, "20K", "1M", "1M"]
        if self.chance(0.75):
            options["--chunk-size"] = self.random.choice(sizes)
        return options

    def run(self, command, operands, options, statuses):
        """Returns the standard output."""
        arguments = [str(self.binary), command, *operands, *words({**options, **self.tuning()})]
        if self.addresses.modules and "--merge" not in options and operands != ["out"]:
            self.addresses.write(self.folder / "symfs")
            arguments += ["--symfs=symfs", "--kallsyms=symfs/kallsyms"]
        self.commands.append((f"cat {self.piped} | " if self.piped else "") + shlex.join(arguments))
        try:
            done = subprocess.run(arguments, input=(self.folder / self.piped).read_bytes() if self.piped else b"",
                                  capture_output=True, cwd=self.folder, env=ENVIRONMENT, timeout=120)
        except subprocess.TimeoutExpired:
            raise Mismatch("it does not end") from None
        if done.returncode not in statuses:
            raise Mismatch(f"the exit status is {done.returncode}, and {max(statuses)} in the reference\n"
                           + done.stderr.decode(errors="replace")[:3000])
        return done.stdout

    def output(self, command, inputs, options, status):
        """Returns the result, which went to standard output or to a file. None if, rightly, there is none."""
        name = self.random.choice([None, None, None, "result", "result.gz", "result.zst"])
        if name and options.get("--format") == "pprof":
            name = "result"
        printed = self.run(command, [source.path for source in inputs], {**options, "--output": [name] * bool(name)},
                           {status})
        if status == 1:
            expect("the result of a job that fails", (printed, list(self.folder.glob("result*"))), (b"", []))
            return None
        return decompress(name, (self.folder / name).read_bytes()) if name else printed
