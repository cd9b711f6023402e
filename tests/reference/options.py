"""Draws options. They are a dictionary from the option to True, to its value, or to a list of its values."""
import re

from .folding import fold
from .naming import native_names, plain_event
from .samples import JAVA_FORMATS
from .writers import seconds

PATTERNS = ["^a", "b$", "leaf", "^leaf$", "^main$", "f1", r"^f\d$", r"f\d*[05]$", "::", r"_\[k\]$", r"_\[i\]", "^app",
            "worker", r"\.c:9", r"^\[", "App", "[^a-z0-9_]", "0x", "nothing", "."]
# Each matches a few of the numbered functions, so a filter leaves full and empty subtrees side by side.
SCATTERED = [[r"f\d*7\b"], [r"f\d*[27]\b"], [r"f\d*[0-4]7\b"]]
RENAMES = [r"\d+=N", r"f(\d)\d*=g$1", "a=", "^f1.*=", "^.*leaf.*=main", "(.)::(.)=$2$$$1", "^=x", "b=;", "worker=app",
           r"^f\d*[0-4]\b.*=a", "_=-"]


def words(options):
    return [name if value is True else f"{name}={value}"
            for name, values in options.items() for value in (values if isinstance(values, list) else [values])]


class Drawer:
    """Fills `options`. Some cases get few options and others many, since one option can mask a fault of another."""

    def __init__(self, case, inputs):
        self.case, self.random, self.inputs, self.options = case, case.random, inputs, {}
        self.samples = [sample for source in inputs for sample in source.samples]
        self.eagerness = self.random.choice([0.3, 1, 1, 2])

    def maybe(self, chance, name, value=lambda: True):
        if self.random.random() < chance * self.eagerness:
            self.options[name] = value()

    def one_of(self, *values):
        return lambda: self.random.choice(values)

    def several(self, value):
        return lambda: [value() for _ in range(self.random.choice([1, 1, 1, 2, 3]))]

    def frame_name(self):
        frames = self.random.choice(self.samples).frames
        names = native_names(self.random.choice(frames).symbol, False, False) if frames else []
        return names[0] if names and names[0].isascii() else "main"

    def pattern(self):
        return self.random.choice([self.random.choice(PATTERNS), f"^{re.escape(self.frame_name())}$"])

    def numbers(self, field):
        low, high, other = (getattr(self.random.choice(self.samples), field) or 0 for _ in range(3))
        return self.random.choice([f"{low}", f"{low},{other}", f"{other},{min(low, high)}-{max(low, high)}"])

    def time_range(self):
        samples = self.random.choice(self.inputs).samples
        start, end = sorted((self.random.choice(samples).time or 0) + step for step in (0, 1000))
        end, first = max(end, start + 1000), samples[0].time or 0
        if self.random.random() < 0.5 and start >= first:
            start, end = "+" + seconds(start - first), "+" + seconds(end - first)
        else:
            start, end = seconds(start), seconds(end)
        return self.random.choice([f"{start},{end}", f"{start},", f",{end}"])

    def events(self, *left_out):
        events = sorted({sample.event for sample in self.samples if sample.event})
        if events:
            self.maybe(0.15, "--event-filter", self.one_of(*events, *map(plain_event, events)))
        if "--event-filter" not in self.options and "--all-events" not in left_out:
            self.maybe(0.15, "--all-events")
        has_time = all(source.format == "jstack" or "clock" in (source.samples[0].event or "")
                       or source.format == "lockstat" for source in self.inputs)
        self.maybe(0.25, "--weight", self.one_of("samples", "samples", "period", *["time"] * (8 if has_time else 1)))
        if "--off-cpu" not in left_out and all(sample.next_tid is not None for sample in self.samples):
            if self.random.random() < 0.8:
                self.options["--off-cpu"] = True
                for name in ("--event-filter", "--all-events", "--weight"):
                    self.options.pop(name, None)

    def frames(self):
        for name in ("--pid", "--tid", "--kernel", "--jit", "--all", "--raw-names"):
            self.maybe(0.1, name)
        # Threads then share their stacks, though a Java thread names the same lines differently.
        self.maybe(0.7 if any(sample.comm == "java" for sample in self.samples) else 0.1, "--no-comm")
        self.maybe(0.25, "--srcline")
        self.maybe(0.1, "--addrs")

    def renaming(self):
        for name in ("--demangle", "--strip-ids", "--fold-recursion"):
            self.maybe(0.15, name)
        self.maybe(0.2, "--rename", self.several(self.one_of(*RENAMES)))
        self.maybe(0.15, "--skip-after", self.several(self.frame_name))
        self.maybe(0.2, "--hide", self.several(self.pattern))

    def filters(self):
        self.maybe(0.3, "--include", self.several(self.pattern))
        self.maybe(0.2, "--include", self.one_of(*SCATTERED))
        self.maybe(0.15, "--exclude", self.several(self.pattern))
        # Now and then an input cannot answer the filter, and must be refused.
        for name, field, value in [
            ("--only-pid", "pid", self.several(lambda: self.numbers("pid"))),
            ("--only-tid", "tid", self.several(lambda: self.numbers("tid"))),
            ("--only-cpu", "cpu", self.several(lambda: self.numbers("cpu"))),
            ("--only-comm", "comm", self.several(self.one_of("^a", "r-1", "b C", "^(java|main)$", "[a-k]$"))),
            ("--time", "time", self.time_range),
        ]:
            is_answered = all(getattr(source.samples[0], field) is not None for source in self.inputs)
            self.maybe(0.1 if is_answered else 0.01, name, value)

    def filters_that_keep_much(self):
        """A large profile must stay large, or it crosses no threshold after the filters."""
        self.eagerness = 0.2
        for name in ("--hide", "--skip-after"):
            self.options.pop(name, None)
        self.options.update(self.random.choice([{}, {"--include": [r"f\d*77\b"]}, {"--exclude": [r"f\d*77\b"]},
                                                {"--include": [r"f\d*[0-4]7\b"], "--hide": [r"f\d*9\b"]}]))

    def java(self):
        if any(source.format in JAVA_FORMATS for source in self.inputs):
            if all(source.format != "goroutines" for source in self.inputs):
                self.maybe(0.3, "--states",
                           self.one_of("all", "RUNNABLE", "BLOCKED,WAITING", "WAITING,TIMED_WAITING"))
            self.maybe(0.2, "--idle", self.several(self.one_of(r"demo\.App\.leaf", "f1$", "^Plain", r"C3\.")))
            for name in ("--no-include-tname", "--include-tid", "--shorten-pkgs"):
                self.maybe(0.2, name)

    def folding(self, *left_out):
        """All that the commands have in common. Options that leave next to nothing are mostly drawn again."""
        for _ in range(0 if self.case.is_large else self.random.choice([0] + [5] * 7)):
            if len(fold(self.inputs, self.draw_folding(left_out)).counted) * 8 >= len(self.samples):
                return self.options
        return self.draw_folding(left_out)

    def draw_folding(self, left_out):
        self.options = {}
        self.frames()
        self.renaming()
        if self.case.is_large and self.random.random() < 0.8:
            self.filters_that_keep_much()
        else:
            self.filters()
        self.events(*left_out)
        self.java()
        return self.options
