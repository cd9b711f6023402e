"""What a profile holds, whatever its format. A field that the input does not show is None."""
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

KERNEL = "[kernel.kallsyms]"
INLINED = "inlined"  # which perf prints in the place of the module
SECOND = 10**9
JSON_FORMATS = ("cpuprofile", "speedscope")
DUMP_FORMATS = ("stacks", "backtrace", "goroutines")
PERF_FORMATS = ("perf", "perf-data")
JAVA_FORMATS = ("jstack", "jfr")
JFR_EVENTS = ["jdk.ExecutionSample", "jdk.ObjectAllocationSample", "jdk.JavaMonitorEnter"]


class Frame(NamedTuple):
    symbol: str
    module: str | None = None
    address: int | None = None
    offset: int | None = None
    line: str | None = None  # FILE:LINE


@dataclass
class Sample:
    frames: list[Frame]  # from the root to the leaf
    comm: str | None = None
    pid: int | None = None
    tid: int | None = None
    cpu: int | None = None
    time: int | None = None  # in nanoseconds
    event: str | None = None
    period: int | Fraction | None = None  # or the count of a lockstat record, or the weight of a folded line
    nanoseconds: int | None = None  # the mean of a lockstat record, or a Java thread's CPU time so far
    state: str | None = None  # of a Java thread, or of a thread that is switched out
    next_tid: int | None = None  # the thread that is switched in


class SwitchIn(NamedTuple):
    comm: str
    pid: int | None
    tid: int
    cpu: int | None
    time: int


@dataclass
class Input:
    format: str
    records: list[Sample | SwitchIn]  # in the order of the file
    style: dict = field(default_factory=dict)  # choices of its writer that must not change the result
    path: str = "-"

    @property
    def samples(self):
        return [record for record in self.records if isinstance(record, Sample)]
