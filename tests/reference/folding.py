"""Which samples count, under which stack and with which weight. Every command starts from this."""
import re
from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby

from .naming import Named, frame_names, matches, merged_event, plain_event, renamed, root_name, spellings, without_mark
from .samples import (DUMP_FORMATS, JAVA_FORMATS, JFR_EVENTS, JSON_FORMATS, PERF_FORMATS, SECOND, Frame, Input, Sample,
                      SwitchIn)

JVM_THREADS = r"C. CompilerThread|Signal Dispatcher|Service Thread|Attach Listener"
NATIVE_WAITS = [r"EPoll\.wait"]
FILTERED_FIELDS = {"--only-pid": "pid", "--only-tid": "tid", "--only-cpu": "cpu", "--only-comm": "comm",
                   "--time": "time"}


@dataclass
class Counted:
    source: Input
    sample: Sample
    stack: list[Named]
    weight: int | Fraction

    @property
    def text(self):
        return ";".join([named.text for named in self.stack])


@dataclass
class Folded:
    status: int
    event: str | None
    inputs: list[Input]  # those that were not refused
    counted: list[Counted]


def rounded(weight):
    return (2 * weight + 1) // 2


def totals(counted):
    sums = Counter()
    for item in counted:
        sums[item.text] += item.weight
    return {stack: rounded(weight) for stack, weight in sums.items()}


def in_time_order(folded):
    """Input after input."""
    return [item for _, items in groupby(folded.counted, lambda item: id(item.source))
            for item in sorted(items, key=lambda item: item.sample.time or 0)]


def merge_neighbours(counted):
    return [(stack, sum(rounded(item.weight) for item in items))
            for stack, items in groupby(counted, lambda item: item.text)]


def as_lines(stacks):
    return [" ".join(map(str, row)) for row in stacks]


def is_listed(number, lists):
    ranges = [part.split("-") for text in lists for part in text.split(",")]
    return any(int(ends[0]) <= number <= int(ends[-1]) for ends in ranges)


def is_in_time(time, first_time, text):
    start, end = (Fraction(part) * SECOND + (first_time if part[0] == "+" else 0) if part else None
                  for part in text.split(","))
    return (start is None or start <= time) and (end is None or time < end)


def passes_filters(sample, first_time, options):
    for name in ("--only-pid", "--only-tid", "--only-cpu"):
        if name in options and not is_listed(getattr(sample, FILTERED_FIELDS[name]), options[name]):
            return False
    if "--only-comm" in options and not any(re.search(pattern, sample.comm) for pattern in options["--only-comm"]):
        return False
    return "--time" not in options or is_in_time(sample.time, first_time, options["--time"])


def java_state(thread, options):
    """None if the thread does not count. Only JFR has events, and it counts all states by default."""
    state, waits = thread.state, NATIVE_WAITS + options.get("--idle", [])
    if state == "RUNNABLE" and any(re.search(wait, frame.symbol) for wait in waits for frame in thread.frames):
        state = "WAITING"
    if not thread.event and (not thread.frames or state == "RUNNABLE" and re.search(JVM_THREADS, thread.comm)):
        return None
    wanted = options.get("--states", "all" if thread.event else "RUNNABLE")
    return state if wanted == "all" or state in wanted.split(",") else None


def waits(source):
    """The nanoseconds of each switch out whose end is known, by the sample's id."""
    waiting, lengths = {}, {}
    for record in sorted(source.records, key=lambda record: record.time):
        woken = record.tid if isinstance(record, SwitchIn) else record.next_tid
        if woken in waiting:
            sample = waiting.pop(woken)
            lengths[id(sample)] = record.time - sample.time
        if isinstance(record, Sample) and record.tid:
            waiting[record.tid] = record
    return lengths


def has_cpu_times(source):
    return source.format == "jstack" and not source.style.get("is_spring")


def cpu_time_growth(inputs):
    """What each Java thread has spent since its dump before, by the sample's id."""
    spent, growth = {}, {}
    for thread in (sample for source in inputs if has_cpu_times(source) for sample in source.samples):
        if thread.tid in spent:
            growth[id(thread)] = thread.nanoseconds - spent[thread.tid]
        spent[thread.tid] = thread.nanoseconds
    return growth


def weight_of(source, sample, options):
    kind = options.get("--weight", "period")
    if source.format in ("folded", "stacks", "goroutines"):
        return sample.period
    if source.format == "cpuprofile" and kind == "time":
        return sample.nanoseconds
    if source.format == "lockstat":
        return sample.period * (sample.nanoseconds if kind == "time" else 1)
    return 1 if kind == "samples" else sample.period or 1


def has_time_as_weight(source, sample):
    if source.format == "jfr":
        return sample.event == "jdk.JavaMonitorEnter"
    if source.style.get("is_spring"):
        return False
    if source.format in PERF_FORMATS:
        return plain_event(sample.event) in ("cpu-clock", "task-clock") and sample.period is not None
    return sample.event != "Profiling interrupt" and source.format not in ("pprof", *DUMP_FORMATS)


def default_event(events):
    """The first, but of JFR's other events the commonest, and only if there is nothing else."""
    return next((event for event in events if event not in JFR_EVENTS[1:]), Counter(events).most_common(1)[0][0])


def is_of_event(sample, event, options):
    if sample.event is None or "--all-events" in options:
        return True
    if "--event-filter" in options:
        return options["--event-filter"] in (sample.event, merged_event(sample.event), plain_event(sample.event))
    return event in (None, merged_event(sample.event))


def name_stacks(source, samples, options):
    """Each sample's frames, renamed, with the root first."""
    def rename(names, is_root=False):
        names = [named._replace(text=renamed(named.text, is_root, options), is_root=is_root) for named in names]
        return [named for named in names if named.text]

    def is_java(sample):
        return source.format in PERF_FORMATS and sample.comm.startswith("java")

    has_state = source.format in JAVA_FORMATS and "--states" in options
    names = {java: {frame: rename(frame_names(source.format, frame, java, options))
                    for frame in {frame for sample in samples if is_java(sample) == java for frame in sample.frames}}
             for java in (False, True)}
    for sample in samples:
        root, frames, stack = root_name(source.format, sample, options), sample.frames, []
        if source.style.get("has_roots") and "--no-comm" not in options:
            root = sample.comm
        if root is not None:
            stack += rename([Named(root)], is_root=True)
        elif source.format not in PERF_FORMATS + JAVA_FORMATS + JSON_FORMATS + DUMP_FORMATS and frames:
            stack += rename(frame_names(source.format, frames[0], False, options), is_root="--no-comm" not in options)
            frames = frames[1:]
        elif not has_state and not any(frame_names(source.format, frame, False, options) for frame in frames):
            stack += rename([Named("[unknown]")])
        if has_state:
            stack += rename([Named(java_state(sample, options))])
        known = names[is_java(sample)]
        stack += [named for frame in frames for named in known[frame]]
        if "--off-cpu" in options and sample.state.startswith("R"):
            stack += rename([Named("[preempted]", None, Frame("[preempted]"))])
        yield stack


def filter_and_trim(counted, options):
    names = {named for item in counted for named in item.stack}
    included, excluded, hidden = ({named for named in names if matches(options[option], named)}
                                  if option in options else set() for option in ("--include", "--exclude", "--hide"))
    starts = {named for name in options.get("--skip-after", []) for named in names
              if any(name in (text, without_mark(text)) for text in spellings(named))}
    for item in counted:
        stack = item.stack
        if "--include" in options and included.isdisjoint(stack) or excluded and not excluded.isdisjoint(stack):
            continue
        if starts:
            stack = stack[max((index for index, named in enumerate(stack) if named in starts), default=0):]
        if hidden:
            stack = [named for named in stack if named not in hidden]
        if "--fold-recursion" in options:
            stack = [list(same)[-1] for _, same in groupby(stack, lambda named: named.text)]
        stack = stack or [Named("[unknown]")]
        if "--all-events" in options and item.sample.event:
            stack = [Named(merged_event(item.sample.event)), *stack]
        yield Counted(item.source, item.sample, stack, item.weight)


def fold(inputs, options, needed_fields=(), keeps_events_apart=False):
    """An input is refused if it lacks a field that a filter asks for, or one of `needed_fields`."""
    fields = [*needed_fields, *(field for name, field in FILTERED_FIELDS.items() if name in options)]
    read = [source for source in inputs if all(getattr(source.samples[0], field) is not None for field in fields)]
    if options.get("--weight") == "samples":
        read = [source for source in read if source.format != "pprof"]  # as those that are generated lack that type
        read = [source for source in read if source.format != "speedscope" or source.samples[0].time is None]
    events = [merged_event(sample.event) for source in read for sample in source.samples if sample.event]
    event = None if keeps_events_apart or not events else default_event(events)
    no_result = Folded(1, event, [], [])
    if not read:
        return no_result

    counted, growth = [], cpu_time_growth(read)
    if "--off-cpu" in options and not any(waits(source) for source in read):
        return no_result
    if options.get("--weight") == "time" and not growth and any(map(has_cpu_times, read)):
        return no_result
    for source in read:
        samples = [sample for sample in source.samples if is_of_event(sample, event, options)]
        first_time = source.samples[0].time
        samples = [sample for sample in samples if passes_filters(sample, first_time, options)
                   and (source.format not in JAVA_FORMATS or java_state(sample, options))]
        if options.get("--weight") == "time" and not all(has_time_as_weight(source, sample) for sample in samples):
            return no_result
        if "--off-cpu" in options:
            weights = waits(source)
        elif source.format == "jstack" and options.get("--weight") == "time":
            weights = {key: weight for key, weight in growth.items() if weight > 0}
        else:
            weights = {id(sample): weight_of(source, sample, options) for sample in samples}
        samples = [sample for sample in samples if id(sample) in weights]
        counted += [Counted(source, sample, stack, weights[id(sample)])
                    for sample, stack in zip(samples, name_stacks(source, samples, options))]
    return Folded(0 if len(read) == len(inputs) else 3, event, read, list(filter_and_trim(counted, options)))
