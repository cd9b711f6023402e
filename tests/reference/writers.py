"""Writes an input as the tool that makes its format would."""
from itertools import groupby

from .dump_writers import backtrace, goroutines, stacks
from .jfr_writer import jfr
from .json_writers import cpuprofile, speedscope, spring_dumps
from .perf_data_writer import perf_data
from .pprof_writer import pprof
from .samples import SECOND, SwitchIn


def seconds(nanoseconds, digits=9):
    return f"{nanoseconds // SECOND}.{nanoseconds % SECOND:09}"[:digits - 9 or None]


def with_offset(frame):
    return frame.symbol if frame.offset is None else f"{frame.symbol}+{frame.offset:#x}"


def perf_record(record, style):
    def place(frame):
        line = f"\n  {frame.line or '??:0'}" if style["has_lines"] else ""
        return f"{frame.address:16x} {with_offset(frame)} ({frame.module}){line}\n"

    text = f"{record.comm:>16} " if style["is_flat"] else f"{record.comm} "
    text += f"{record.tid:5} " if record.pid is None else f"{record.pid:5}/{record.tid:<5} "
    text += "" if record.cpu is None else f"[{record.cpu:03}] "
    text += f"{seconds(record.time, style['digits']):>{style['digits'] + 6}}: "
    if isinstance(record, SwitchIn):
        return text + "PERF_RECORD_SWITCH IN         \n"
    text += "" if record.period is None else f"{record.period:10} "
    text += f"{record.event}: "
    if record.next_tid is not None:
        text += (f"prev_comm={record.comm} prev_pid={record.tid} prev_prio=120 prev_state={record.state} ==> "
                 f"next_comm=other next_pid={record.next_tid} next_prio=120")
    if style["is_flat"] and record.frames:
        return f"{text} {place(record.frames[0])}"
    return text + "\n" + "".join("\t" + place(frame) for frame in reversed(record.frames)) + "\n"


def perf(source):
    return "".join(perf_record(record, source.style) for record in source.records)


def folded(source):
    def weight(number):
        return f"{int(number)}.{int(number % 1 * 10**6):06}".rstrip("0") if number % 1 else int(number)

    return "".join(f"{';'.join(frame.symbol for frame in sample.frames)} {weight(sample.period)}\n"
                   for sample in source.samples)


def jstack(source):
    if source.style.get("is_spring"):
        return spring_dumps(source)
    lines = []
    for index, thread in enumerate(source.samples):
        if index % source.style["threads"] == 0:
            lines += ["2025-03-04 09:00:00", "Full thread dump OpenJDK 64-Bit Server VM (17.0.2+8 mixed mode):", ""]
        doing = {"RUNNABLE": "runnable", "BLOCKED": "waiting for monitor entry"}.get(thread.state, "in Object.wait()")
        lines += [f'"{thread.comm}" #{thread.tid} prio=5 os_prio=0 cpu={thread.nanoseconds / 1e6:.2f}ms '
                  f"elapsed={index // source.style['threads'] + 1}.00s tid={0x7f1100021000 + thread.tid:#018x} "
                  f"nid={thread.tid:#x} {doing}  [0x00007f10f0100000]", f"   java.lang.Thread.State: {thread.state}"]
        for frame in reversed(thread.frames):
            module = "java.base@17.0.2/" if frame.symbol.startswith(("java.", "sun.")) else ""
            lines.append(f"\tat {frame.symbol}({module}{frame.line or 'Native Method'})")
            if frame.line == "B.java:9":
                lines.append("\t- locked <0x00000000d5f0a0b8> (a java.lang.Object)")
        lines.append("")
    return "\n".join(lines) + "\n"


def lockstat(source):
    lines, rule = [], "-" * 79
    for event, records in groupby(source.samples, lambda sample: sample.event):
        records, is_profile = list(records), event == "Profiling interrupt"
        count = sum(record.period for record in records)
        lines += ["", f"{event}: {count} events in 1.000 seconds ({count} events/sec)", "", rule]
        for record in records:
            caller, *stack = map(with_offset, reversed(record.frames))
            if not is_profile and stack[:1] == [caller] or not is_profile and record.period % 2:
                stack.insert(0, caller)
            lines += [f"Count indv cuml rcnt     nsec {'CPU+PIL' if is_profile else 'Lock':22} Caller",
                      f"{record.period:5}  50% 100% 0.00 {record.nanoseconds:8} "
                      f"{'cpu[3]' if is_profile else 'shelf_lock':22} {caller:24}", "",
                      "      nsec ------ Time Distribution ------ count     Stack",
                      f"      1024 |{'@' * 30} {record.period:<9} {''.join(stack[:1])}",
                      *(" " * 53 + name for name in stack[1:]), rule]
    return "\n".join(lines) + "\n"


TEXT_WRITERS = {"perf": perf, "folded": folded, "jstack": jstack, "lockstat": lockstat}
TEXT_WRITERS.update(cpuprofile=cpuprofile, speedscope=speedscope)
TEXT_WRITERS.update(stacks=stacks, backtrace=backtrace, goroutines=goroutines)


def write(source, addresses):
    if source.format == "perf-data":
        return perf_data(source, addresses)
    if source.format == "jfr":
        return jfr(source)
    if source.format == "pprof":
        return pprof(source)
    return TEXT_WRITERS[source.format](source).encode("latin-1")
