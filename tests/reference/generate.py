"""Seeded profiles. Their stacks grow out of one another, as a program's do, and their names are awkward."""
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from .samples import INLINED, JFR_EVENTS, KERNEL, SECOND, Frame, Input, Sample, SwitchIn

# The first few sort differently as frames and as lines, since their last bytes lie on both sides of `;`.
SYMBOLS = [
    "a", "a b", "a.b", "a:b", "a<b>", "ab", "main", "leaf", "lock_wait", "ns::get(int)", "ns::get(char const*) const",
    "serve(int)::{lambda()#1}::operator()() const", "call<void (int)>::run(int)", "(anonymous namespace)::hidden(int)",
    "net/http.(*Server).Serve", "A::f->B::g", "A::f(int)->B::g(long)->leaf", "Ljava/io/File;::open", 'say"hi"',
    "RegExp:a(b)->c", "(idle)", "[unknown]", "[unknown]", "leaf.constprop.0", "main.isra.1.cold", "leaf.llvm.123",
    "core::fmt::write::h0123456789abcdef", "core::fmt::write::hfedcba9876543210", "JS:*parse", "JS:~parse",
    "App$$Lambda$12/0x00007f01.run", "App$$Lambda$13/0x00007f02.run", "stub_0x7f12", "stub_0x7fa0", "_ZN2ns3putEi",
    "_ZN2ns3putEl", "caf\xc3\xa9", "bad\xff", "x&y", "=sum,up",
]
MODULES = ["/no/such/app", "/no/such/app", "/no/such/libc.so.6", "/no/such/lib z.so (deleted)", KERNEL, "[vdso]",
           "/no/such/xfs.ko.xz", "/no/such/perf-7.map", "/no/such/jitted-7-1.so", "[unknown]", "[heap]"]
COMMS = ["app", "app", "java", "worker-1", "worker-17", "kworker/3:1", "Web Content", "leaf", "a"]
PERF_EVENTS = ["cycles", "cycles:u", "cpu-clock", "task-clock", "instructions", "cpu_core/cycles/", "cpu_atom/cycles/"]
RECORDED_EVENTS = ["cycles", "instructions", "cpu-clock", "task-clock"]
LOCK_EVENTS = ["Adaptive mutex spin", "Adaptive mutex block", "Profiling interrupt"]
JAVA_THREADS = ["main", "pool-1-thread-1", "pool-1-thread-22", "Web Content", "worker-17", "a;b", "Signal Dispatcher"]
JAVA_METHODS = ["java.lang.Thread.run", "org.demo.App.main", "org.demo.App.leaf", "org.other.App.leaf", "Plain.a",
                "org.demo.App$Inner.<init>", "org.demo.App$$Lambda$12/0x00007f01.run", "sun.nio.ch.EPoll.wait"]
JAVA_STATES = ["RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING"]


class Size(NamedTuple):
    samples: int
    depth: int
    names: int
    novelty: float  # the share of samples with a stack that is new
    is_large: bool = False


def small_size(random):
    depth = random.choice([2, 6, 6, 15, 15, 60])
    return Size(random.choice([2, 30, 100, 200, 200, 400]) * 6 // max(depth, 6) + 1, depth, random.choice([3, 20, 200]),
                random.choice([0.05, 0.5, 0.9]))


# Past the release's thresholds: 65,536 names, 20,000 samples to sort, trees of several MiB, and many pieces of output.
WIDE = Size(22000, 18, 100000, 0.95, is_large=True)
DEEP = Size(4000, 150, 2000, 0.8, is_large=True)


def stacks(random, size, frames):
    """Without end. A new stack keeps some callers of an earlier one."""
    seen = [random.choices(frames, k=random.randint(1, size.depth))]
    while True:
        stack = random.choice([seen[-1], random.choice(seen)])
        if random.random() < size.novelty:
            stack = stack[:random.randint(0, len(stack))]
            stack = stack + random.choices(frames, k=random.randint(0, size.depth - min(size.depth, len(stack))))
            if not stack or random.random() < 0.15:
                stack = stack + (stack[-1:] or frames[:1])
            seen.append(stack)
        yield stack


def symbols(random, size, odd=SYMBOLS):
    count = min(len(odd), size.names)
    names = random.sample(odd, random.randint(count // 2, count)) + [f"f{number}" for number in range(size.names)]
    # A few lines that are far longer than the average outgrow buffers that were sized by it.
    return names + ["long" * 300] * (size.names == 200)


def native_frames(random, size, has_lines):
    """A function is sampled at several places, and a name can be that of functions in several modules."""
    frames = []
    names = symbols(random, size)
    for index, symbol in enumerate(names + names[:8]):
        module = random.choice(MODULES)
        for offset in random.sample(range(1, 200), 2 if index < 50 else 1):
            line = f"{'ab'[index % 2]}.c:{offset % 4 + 8}" if has_lines and offset % 5 else None
            is_known = symbol != "[unknown]"
            frames.append(Frame(symbol, module, 0x1000 + index * 0x100 + offset, offset if is_known else None,
                                line if is_known else None))
    return frames


def threads(random):
    pids = random.sample([7, 12, 345, 99999, 100000], 2)
    return [(random.choice(COMMS), random.choice(pids), tid)
            for tid in random.sample([8, 9, 13, 136, 264, 1000, 31337, 100001], random.randint(1, 6))]


def schedule(random, size):
    """Without end: comm, pid, tid, cpu and time. Now all CPUs are busy, now one, now none."""
    tasks, cpus = threads(random), random.sample([0, 1, 2, 3, 11, 130], random.randint(1, 4))
    time, interval = random.choice([9, 99, 4476]) * SECOND + 990_000_000, random.choice([1000, 2004]) * 1000
    shows_idle, jitter = random.random() < 0.5, random.choice([0, 100, 700])
    while True:
        busy = {cpu: random.choice(tasks) for cpu in random.sample(cpus, random.choice([0, 1, 1, 1, len(cpus)]))}
        for _ in range(random.choice([1, 2, 3, 4, 5, 12])):
            time += interval
            for cpu in cpus:
                moment = time + random.randint(0, jitter) * 1000
                if cpu in busy:
                    yield *(busy[cpu] if random.random() < 0.9 else random.choice(tasks)), cpu, moment
                elif shows_idle and random.random() < 0.5:
                    yield "swapper", 0, 0, cpu, moment


def perf_samples(random, size, frames, events):
    periods = random.choice([[1], [2004008], [0, 1, 9, 10, 99999, 2**33]])
    return [Sample(stack if random.random() < 0.98 else [], *task, random.choice(events), random.choice(periods))
            for _, stack, task in zip(range(size.samples), stacks(random, size, frames), schedule(random, size))]


def some_of(random, size, events):
    """Mostly the first, so that the inputs of a job have an event in common."""
    if size.is_large:
        return events[:1]
    return random.choice([events[:1], events[:1], events[:1] * 3 + random.sample(events, 2), random.sample(events, 2)])


def with_inlined_call(frame):
    """perf prints inlined code at the address of the function that holds it."""
    return [frame, frame._replace(symbol="leaf", module=INLINED)] if (frame.offset or 1) % 4 == 0 else [frame]


def repeat_few_stacks(random, samples, frames):
    """Only callers that keep coming back are found in a cache. A Java thread must name the outermost differently."""
    outermost = Frame("Lorg/demo/App;::main", "/no/such/perf-7.map", 0x900, 9)
    few = [[outermost, *random.choices(frames, k=random.randint(3, 5))] for _ in range(4)]
    java_tid = random.choice(samples).tid
    for sample in samples:
        sample.comm = "java" if sample.tid == java_tid else sample.comm
        sample.frames = random.choice(few) + sample.frames[-1:]


def perf(random, size):
    is_repetitive = not size.is_large and random.random() < 0.3
    has_lines = not is_repetitive and random.random() < 0.6
    frames = native_frames(random, size, has_lines)
    samples = perf_samples(random, size, frames, some_of(random, size, PERF_EVENTS))
    if is_repetitive:
        repeat_few_stacks(random, samples, frames)
    for name in ("pid", "cpu", "period"):
        if random.random() < 0.15:
            samples = [replace(sample, **{name: None}) for sample in samples]
    is_flat = random.random() < 0.1 and not size.is_large
    if is_flat:
        samples = [replace(sample, frames=sample.frames[-1:]) for sample in samples if sample.frames] or samples
    elif not has_lines and not is_repetitive and random.random() < 0.5:
        for sample in samples:
            sample.frames = [inner for frame in sample.frames for inner in with_inlined_call(frame)]
    if random.random() < 0.5:
        samples[1:] = random.sample(samples[1:], len(samples) - 1)
    return Input("perf", samples, {"is_flat": is_flat, "has_lines": has_lines, "digits": random.choice([6, 9])})


def switches(random, size):
    """perf's text of context switches. The end of a wait is shown by a record, by `next_pid`, or not at all."""
    tasks, has_records = threads(random) + [("swapper", 0, 0)], random.random() < 0.5
    has_lines, records, time = random.random() < 0.3, [], 50 * SECOND
    running = dict(enumerate(random.sample(tasks, random.randint(1, len(tasks) - 1))))
    for _, stack in zip(range(size.samples), stacks(random, size, native_frames(random, size, has_lines))):
        cpu, time = random.choice(list(running)), time + random.randint(2, 900) * 1000
        leaving, running[cpu] = running[cpu], random.choice([task for task in tasks if task not in running.values()])
        if records and random.random() < 0.05:
            continue
        records.append(Sample(stack, *leaving, cpu, time, "sched:sched_switch",
                              state=random.choice(["S", "S", "D", "R", "R+"]), next_tid=running[cpu][2]))
        if has_records:
            records.append(SwitchIn(*running[cpu], cpu, time + 1000))
    return Input("perf", records, {"is_flat": False, "has_lines": has_lines, "digits": 6})


def perf_data(random, size):
    """Its names are in kallsyms and in a JIT's map per process, which the inputs of a case share."""
    frames = [Frame(symbol, KERNEL if symbol[0] == "f" and symbol[-1] in "37" else None, None, random.randint(1, 200))
              for symbol in symbols(random, size) if symbol != "[unknown]"]
    samples = perf_samples(random, size, frames, some_of(random, size, RECORDED_EVENTS))
    for sample in samples:
        jit_map = f"/tmp/perf-{sample.pid}.map"
        user = [Frame(frame.symbol, jit_map, None, frame.offset) for frame in sample.frames if not frame.module]
        kernel = [frame for frame in sample.frames if frame.module]
        sample.frames = (user if sample.pid else []) + kernel or [Frame("f3", KERNEL, None, 1)]
    samples.sort(key=lambda sample: sample.time)
    return Input("perf-data", samples, {"is_piped": random.random() < 0.5, "round": random.choice([3, 40, 5000])})


def folded(random, size, has_fractions=False):
    """Unless it `has_fractions`, those of each stack add up to a whole number."""
    frames = [Frame(symbol.replace(";", ":")) for symbol in symbols(random, size) + ["worker-1", "worker-17", "a_[k]"]]
    weights, samples = random.choice([[1], [1, 2, 9, 10, 977], [0, 1, 5, 2**40]]), []
    splits = random.random() < 0.3 and not size.is_large
    for _, stack in zip(range(size.samples), stacks(random, size, frames)):
        weight = random.choice(weights)
        if has_fractions:
            weight += Fraction(random.choice([0, 400000, 500000, 333333, 1]), 10**6)
        elif splits and weight:
            samples += [Sample(stack, period=Fraction(2, 5)), Sample(stack, period=Fraction(2, 5))]
            weight -= Fraction(4, 5)
        samples.append(Sample(stack, period=weight))
    random.shuffle(samples)
    # Without a stack of several frames, it could be a list of counters.
    return Input("folded", [Sample([Frame("main"), Frame("leaf")], period=1), *samples])


def jstack(random, size):
    methods = JAVA_METHODS[:random.choice([-1, None])] + [f"org.demo.C{n % 7}.f{n}" for n in range(size.names)]
    frames = [Frame(method, line=random.choice([None, "App.java:8", "App.java:12", "B.java:9"]))
              for method in methods + methods[:5]]
    names, spent, samples = random.sample(JAVA_THREADS, random.randint(1, len(JAVA_THREADS))), {}, []
    for index, stack in zip(range(size.samples), stacks(random, size, frames)):
        name = names[index % len(names)]
        spent[name] = spent.get(name, 0) + random.choice([0, 1, 250]) * 10000
        samples.append(Sample(stack if not index or random.random() < 0.95 else [], name,
                              tid=8 + JAVA_THREADS.index(name), nanoseconds=spent[name],
                              state=random.choice(JAVA_STATES + ["RUNNABLE"] * 5)))
    return Input("jstack", samples, {"threads": len(names)})


def jfr(random, size):
    """A frame's `address` is the index of its type: interpreted, compiled, inlined, native, C++ or kernel."""
    methods = [method.replace("/", "+") for method in JAVA_METHODS] + ["org.demo.App.caf\xc3\xa9"]
    methods += [f"org.demo.C{n % 7}.f{n}" for n in range(size.names)]
    frames = [Frame(method, None, random.randrange(3), None, random.choice([None, f"{file}:8", f"{file}:300"]))
              for method in methods + methods[:5] for file in [method.split(".")[-2].partition("$")[0] + ".java"]]
    frames += [Frame("leaf", "libc.so.6", 3), Frame("ns::get", "libjvm.so", 4), Frame("schedule", KERNEL, 5)]
    samples = perf_samples(random, size, frames, some_of(random, size, JFR_EVENTS))
    for sample in samples:
        sample.tid, sample.pid, sample.cpu = sample.tid or 5, None, None
        sample.comm = JAVA_THREADS[sample.tid % len(JAVA_THREADS)].replace(";", " ")
        sample.state = [random.choice(JAVA_STATES), "RUNNABLE", "BLOCKED"][JFR_EVENTS.index(sample.event)]
        sample.period = 1 if sample.event == JFR_EVENTS[0] else sample.period or 1
        if len(sample.frames) == size.depth:
            sample.frames = [Frame("[truncated]", address=0), *sample.frames]
    return Input("jfr", samples, {"seed": random.random()})


def lockstat(random, size):
    names = symbols(random, size, ["a", "ab", "a.b", "main", "leaf", "lock_wait", "leaf.constprop.0", "stub_0x7f12"])
    frames = [Frame(name, offset=random.randint(1, 200)) for name in names + names[:4]]
    events = list(dict.fromkeys(some_of(random, size, LOCK_EVENTS)))
    samples = [Sample(stack, event=random.choice(events), period=random.choice([1, 2, 9, 977]),
                      nanoseconds=random.choice([1, 1500, 90000]))
               for _, stack in zip(range(size.samples), stacks(random, size, frames))]
    return Input("lockstat", sorted(samples, key=lambda sample: events.index(sample.event)))


def pprof(random, size):
    frames = [frame._replace(address=None, offset=None) for frame in native_frames(random, size, has_lines=True)]
    samples = [replace(sample, time=None, period=sample.period or 1)
               for sample in perf_samples(random, size, frames, some_of(random, size, ["cycles", "instructions"]))]
    if random.random() < 0.5:
        samples = [replace(sample, comm=None, pid=None, tid=None, cpu=None) for sample in samples]
    return Input("pprof", samples, {"id_step": random.choice([1, 1, 977]), "is_packed": random.random() < 0.8,
                                    "has_strings_first": random.random() < 0.3})


def json_style(random):
    return {"indent": random.choice([None, None, 1]), "sorts_keys": random.random() < 0.3}


def script_frames(random, size):
    names = [name for name in symbols(random, size) if name != "[unknown]"]
    files = [random.choice(["a.js", "b.js", None]) for _ in names + names[:8]]
    return [Frame(name, file, line=file and random.choice([f"{file}:9", f"{file}:12", None]))
            for name, file in zip(names + names[:8], files)]


def cpuprofile(random, size):
    frames = [*script_frames(random, size), Frame("(anonymous) a.js:3", "a.js", line="a.js:3")]
    time, samples = 99 * SECOND, []
    for _, stack in zip(range(size.samples), stacks(random, size, frames)):
        time = max(time + random.choice([-700, 0, 999, 1000, 1080, 40000]) * 1000, samples[0].time if samples else 0)
        samples.append(Sample(stack if random.random() < 0.98 else [], time=time))
    in_order = sorted(samples, key=lambda sample: sample.time)
    for sample, end in zip(in_order, [*(sample.time for sample in in_order[1:]), in_order[-1].time + 5000]):
        sample.nanoseconds = end - sample.time
    return Input("cpuprofile", samples, {**json_style(random), "id_step": random.choice([1, 1, 977, 2**33])})


def speedscope(random, size):
    """Its samples have times if it is evented."""
    names, is_evented = random.sample(sorted(set(COMMS)), random.choice([1, 1, 3])), random.random() < 0.5
    times, samples = dict.fromkeys(names, 3 * SECOND), []
    for _, stack in zip(range(size.samples), stacks(random, size, script_frames(random, size))):
        name, period = random.choice(names), random.choice([1, 1500, 10**7])
        samples.append(Sample(stack, name, time=times[name] if is_evented else None, event="time", period=period))
        times[name] += period
    unit = random.choice([("nanoseconds", 1), ("microseconds", 10**3), ("milliseconds", 10**6), ("seconds", SECOND)])
    return Input("speedscope", sorted(samples, key=lambda sample: names.index(sample.comm)),
                 {**json_style(random), "unit": unit, "has_roots": len({sample.comm for sample in samples}) > 1})


def spring(random, size):
    dumps = jstack(random, size)
    return Input("jstack", [replace(thread, tid=None, nanoseconds=None) for thread in dumps.samples],
                 {**dumps.style, **json_style(random), "is_spring": True})


def plain_frames(random, size, odd, **fields):
    names = symbols(random, size, ["a", "ab", "a.b", "main", "leaf", "leaf.constprop.0", "stub_0x7f12", *odd])
    return [Frame(name, **{field: random.choice(values) for field, values in fields.items()})
            for name in names + names[:4]]


def aggregated(random, size):
    """bpftrace's if it has events, and otherwise DTrace's."""
    events, comms = random.choice([["@cpu"], ["@cpu", "@"], [None]]), random.choice([[None], COMMS])
    frames = plain_frames(random, size, ["ns::get(int)", "call<void (int)>::run(int)"], offset=range(200),
                          module=[None] if events[0] else ["app", "libc.so.1"])
    return Input("stacks", [Sample(stack, random.choice(comms), event=random.choice(events),
                                   period=random.choice([1, 2, 977]))
                            for _, stack in zip(range(size.samples), stacks(random, size, frames))])


def backtrace(random, size):
    frames = plain_frames(random, size, ["ns::get(char const*) const", "(anonymous namespace)::hidden"],
                          line=[None, "a.c:8", "b.c:9"])
    return Input("backtrace", [Sample(stack, random.choice(COMMS), tid=random.choice([8, 9, 136]))
                               for _, stack in zip(range(size.samples), stacks(random, size, frames))],
                 {"break": random.choice(["", "\n   "])})


def goroutines(random, size):
    frames = [frame._replace(symbol="net/http." + frame.symbol)
              for frame in plain_frames(random, size, ["(*Server).Serve", "f[...]"], line=["a.go:8", "b.go:9"])]
    debug = random.choice([1, 2])
    return Input("goroutines", [Sample(stack, period=random.choice([1, 977]) if debug == 1 else 1)
                                for _, stack in zip(range(size.samples), stacks(random, size, frames))],
                 {"debug": debug})


def fractions(random, size):
    return folded(random, size, has_fractions=True)


TIMED = [perf, perf_data, perf, perf, jfr]
ALL = [*TIMED, switches, folded, folded, jstack, lockstat, pprof]
ALL += [cpuprofile, speedscope, spring, aggregated, backtrace, goroutines]
