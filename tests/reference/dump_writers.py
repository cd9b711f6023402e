"""Writes aggregated stacks, backtraces and goroutine dumps as their tools do."""


def bpftrace_entry(sample):
    key = "" if sample.comm is None else f", {sample.comm}"
    frames = "".join(f"    {frame.symbol}+{frame.offset}\n" for frame in reversed(sample.frames))
    return f"{sample.event}[\n{frames}{key}]: {sample.period}\n"


def dtrace_record(sample):
    key = "" if sample.comm is None else f"  {sample.comm:50}"
    frames = "".join(f"{'':14}{frame.module}`{frame.symbol}+{frame.offset:#x}\n" for frame in reversed(sample.frames))
    return f"{key}\n{frames}{sample.period:17}\n"


def stacks(source):
    return "".join(bpftrace_entry(sample) if sample.event else dtrace_record(sample) for sample in source.samples)


def backtrace(source):
    lines = []
    for index, thread in enumerate(source.samples):
        lines += ["", f'Thread {index + 1} (Thread 0x7f10 (LWP {thread.tid}) "{thread.comm}"):']
        for number, frame in enumerate(reversed(thread.frames)):
            place = f"{source.style['break']} at {frame.line}" if frame.line else ""
            lines.append(f'#{number:<2} {0x401000 + number:#018x} in {frame.symbol} (n={index}, s=0x1 "(x"){place}')
    return "\n".join(lines) + "\n"


def goroutines(source):
    lines = []
    for index, sample in enumerate(source.samples):
        if source.style["debug"] == 1:
            lines += [f"{sample.period} @ 0x401000", *(f"#\t0x401000\t{frame.symbol}+0x1c\t/src/{frame.line}"
                                                       for frame in reversed(sample.frames)), ""]
        else:
            lines += [f"goroutine {index + 1} [select]:",
                      *(f"{frame.symbol}(0x{index:x}, ...)\n\t/src/{frame.line} +0x1c"
                        for frame in reversed(sample.frames)),
                      "created by main.start in goroutine 1", "\t/src/main.go:3 +0x2a", ""]
    return "\n".join(lines) + "\n"
