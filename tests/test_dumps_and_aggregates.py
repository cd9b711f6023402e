"""Aggregated stacks, backtraces, goroutine dumps and javacores, and the formats that are refused by name."""
import json
import re
from collections import Counter

import pytest
from program import CORPORA, ROOT, TINY_CHUNKS, fold, run, weights

CASES = ROOT / "tests/cases"
TEXTS = {path.stem: path.read_text() for folder in (CORPORA, CASES) for kind in
         ("stacks", "backtrace", "goroutines", "javacore") for path in sorted(folder.glob(f"{kind}*.txt"))}
ONE_OF_EACH = ["stacks-bpftrace", "stacks-offcputime", "stacks-dtrace", "backtrace-gdb", "backtrace-eu-stack",
               "goroutines-debug1", "goroutines-sigquit", "javacore"]
GO = "goroutine 1 [select, 3 minutes]:\nmain.f(0x1, {0x2?, ...})\n\t/a b/m.go:7 +0x1d\nmain.main()\n\t/m.go:3 +0x2\n"
GDB = 'Thread 2 (Thread 0x7f (LWP 12) "app"):\n#0  f (n=1) at a.c:7\n#1  0x0000000000401136 in main () at a.c:3\n'
DTRACE = f"\n{'':14}unix`f+0x1\n{'':14}unix`main+0x2\n{7:17}\n"


def each_line(text, change):
    return "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines()))


LOGS = {
    "syslog": lambda number, line: f"Mar  4 09:00:{number % 60:02} web app[12]: " + line.replace("\t", "#011"),
    "docker": lambda number, line: json.dumps({"log": line + "\n", "stream": "stderr", "time": f"09:00:01.{number}"}),
    "kubernetes": lambda number, line: (f"2026-03-04T09:00:01.{number}Z stderr P {line[:19]}\n"
                                        f"2026-03-04T09:00:01.{number}Z stderr F {line[19:]}"),
    "quotation": lambda number, line: "> " + line,
    "indented": lambda number, line: "    " + line,
    "not indented": lambda number, line: line.lstrip(),
    "double spaced": lambda number, line: line + "\n",
}


@pytest.mark.full
@pytest.mark.parametrize("form", LOGS)
@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_logs_and_pastes(name, form):
    text = DTRACE * 3 if (name, form) == ("stacks-dtrace", "double spaced") else TEXTS[name]
    assert fold(each_line(text, LOGS[form]), "--srcline") == run("--srcline", stdin=text).stdout.decode()


@pytest.mark.parametrize("name", ["backtrace-gdb", "goroutines-debug2", "javacore"])
def test_two_writers_at_once(name):
    text = each_line(TEXTS[name], lambda number, line: f"web-1 | {line}\nweb-2 | {line}")
    assert weights(fold(text)) == weights(fold(TEXTS[name] * 2))


@pytest.mark.full
@pytest.mark.parametrize("dump, name", [(GO, "goroutines"), (GDB, "backtrace")])
def test_a_dump_at_the_end_of_a_long_log(dump, name, tmp_path):
    text = "09:00:01 served /index.html in 12\n" * 70000 + dump
    (tmp_path / "log").write_text(text)
    assert run("--strict", tmp_path / "log").stdout.decode() == fold(dump)
    assert "--input-format" in run(stdin=text, status=1).said
    assert run(f"--input-format={name}", stdin=text).stdout.decode() == fold(dump)


def test_gdb_and_eu_stack_agree_on_one_process():
    def lines(name):
        stacks = fold(TEXTS[name], "--srcline").splitlines()
        return sorted(tuple(dict.fromkeys(re.findall(r"hang\.cpp:\d+", stack))) for stack in stacks)

    assert lines("backtrace-gdb") == lines("backtrace-eu-stack-verbose") != []
    assert fold(TEXTS["backtrace-gdb-full"], "--srcline") == fold(TEXTS["backtrace-gdb"], "--srcline")
    assert fold(TEXTS["backtrace-gdb-core"]) == fold(TEXTS["backtrace-gdb"], "--no-comm")


def test_totals_are_those_that_the_tools_print():
    for event in ("@cpu", "@perf"):
        total = sum(weights(fold(TEXTS["stacks-bpftrace"], f"--event-filter={event}")).values())
        assert f"@n: {total}\n" in TEXTS["stacks-bpftrace"]
    assert f"total {sum(weights(fold(TEXTS['goroutines-debug1'])).values())}\n" in TEXTS["goroutines-debug1"]


@pytest.mark.parametrize("text, options, want", [
    (GO, "--srcline --states=all", "select;main.main:m.go:3;main.f:m.go:7"),
    (GO + GO.replace("select", "runnable"), "--states=runnable", "runnable;main.main;main.f"),
    (GO + "...additional frames elided...\ncreated by x.y\n\t/x.go:1\n", "", "[truncated];main.main;main.f"),
    ("runtime stack:\nruntime.throw(0x1)\n\t/p.go:1 +0x1\n\n" + GO + "exit status 2", "", "main.main;main.f"),
    (GO + "c_call\n\t/c.c:4 pc=0x12\nnon-Go function\n\tpc=0x13\n", "", "[unknown];c_call;main.main;main.f"),
    (GO + "\n09:00 failed\nlog.caller\n\t/log.go:9\n", "", "main.main;main.f"),
    ("goroutine 5 [running]:\n\tgoroutine running on other thread; stack unavailable\n",
     "--input-format=goroutines", "[unknown]"),
    (GDB, "--tid --only-tid=12", "app-?/12;main;f"),
    (GDB + "(More stack frames follow...)\n", "", "app;[truncated];main;f"),
    (GDB.replace("#1", "--Type <RET> for more, q to quit, c to continue without paging--#1"), "", "app;main;f"),
    (GDB.replace("main", "\033[33mmain\033[m"), "", "app;main;f"),
    (GDB.replace("#1", "\033[?2004l\r#1"), "", "app;main;f"),
    (GDB.replace("#1", "\033[32m#1") + "\033[0m\n", "", "app;main;f"),
    ("(gdb) #0  0x01 in ?? () from /lib/a.so\n#1  0x02 in f (a=1,\n    b=2)\n    at /x/a.c:9\n", "--srcline",
     "f:a.c:9;[unknown]"),
    ('#0  operator<< <char> (s=0x1 ") at b.c:1") at a.c:2\n#1  0x02 in decltype (g) h<int>(int) ()\n', "--srcline",
     "decltype (g) h<int>;operator<< <char>:a.c:2"),
    ("Stack trace of thread 9:\n#0  0x01 raise (libc.so.6 + 0x3d)\n#1  0x02 n/a (app + 0x1)\n", "", "[unknown];raise"),
    ("TID 9:\n#0  0x01\n#1  0x02 - 1 - /bin/app\n", "", "[unknown];[unknown]"),
    (TEXTS["javacore"].replace("1XMTHDINFO ", "1XMCURTHDINFO  Current Thread Details\n" + TEXTS["javacore"].split(
        "NULL\n")[1] + "1XMTHDINFO "), "--hide=[.]", "pool-1-thread"),
])
def test_one_stack(text, options, want):
    assert fold(text, *options.split()) == f"{want} 1\n"


def test_frames_that_a_terminal_has_wrapped():
    frame = "#1  0x0000000000401136 in shop::Till::checkout (this=0x7ffc, items=3) at /srv/demo/till.cpp:1234"
    text = "".join(f"#0  f (n=1) at a.c:7\n{frame[:width].rstrip()}\n{frame[width:]}\n[Inferior 1 detached]\n"
                   for width in range(30, len(frame)))
    assert fold(text) == f"shop::Till::checkout;f {len(frame) - 30}\n"
    assert fold(text, "--srcline") == f"shop::Till::checkout:till.cpp:1234;f:a.c:7 {len(frame) - 30}\n"


@pytest.mark.parametrize("ending, status, message", [
    ("    /srv/de", 3, "half a line"), ("    at a.", 3, "half a line"), ("        count", 3, "half a line"),
    ("        count = 1", 0, "may be cut short"), ("    /srv/a.c:3", 0, ""), ("    (gdb) quit", 0, ""),
])
def test_a_backtrace_that_ends_below_a_frame(ending, status, message):
    done = run(stdin=GDB * 2 + ending, status=status)
    assert done.stdout == b"app;main;f %d\n" % (1 if status else 2)
    assert message in done.said if message else not done.said


def test_times():
    text = TEXTS["stacks-bcc-profile"].replace("Sampling at 49 Hertz", "Tracing off-CPU time (us)")
    assert weights(fold(text, "--weight=time", "--only-tid=9")) == Counter({"bare": 120000})
    assert "only times" in run("--weight=samples", stdin=text, status=1).said
    assert "does not say" in run("--weight=time", stdin=DTRACE, status=1).said
    later = TEXTS["javacore"].replace("0.015525339", "0.015525400")
    assert fold(TEXTS["javacore"] + later, "--weight=time", "--hide=[.]") == "pool-1-thread 61\n"


@pytest.mark.parametrize("text, message", [
    (GO.replace("main.main", "some message\nmain.main"), ":4: line not understood"),
    (GO + "\nother\nmain.g(0x1)\n", ":8: a frame belongs to no goroutine"),
    (GDB.replace("#1", "#5"), ":3: frames are missing"),
    ("#3  g (n=1) at a.c:1\n" + GDB, ":1: a frame belongs to no backtrace"),
    ("@[\n    f+1\n]: 2\n@[\n    g+1\n]: -2\n", ":6: a stack is left out"),
    ("@[\n    g+1\n@[\n    f+1\n]: 2\n", ":3: the stack above this line has no value"),
    ("    g+1\n]: 1\n@[\n    f+1\n]: 2\n", ":1: part of a stack belongs to no map"),
    (DTRACE + f"\n{'':14}unix`g\n\n  value  --- Distribution --- count\n  1 |@@@     3\n", ":8: a stack is left out"),
    ("dtrace: 12 aggregation drops on CPU 0\n" + DTRACE, "12"),
])
def test_warning(text, message):
    for options in ([], TINY_CHUNKS):
        done = run(*options, stdin=text)
        assert message in done.said and len(weights(done.stdout)) == 1


@pytest.mark.parametrize("text, cut", [(GO, 20), (GDB, 6), (DTRACE, 18), (DTRACE.replace(" 7", "77"), 2),
                                       ("@[\n    f+1\n]: 2\n", 5)])
def test_a_cut_stack_is_dropped(text, cut):
    assert run(stdin=text + text[:-cut], status=3).stdout.decode() == fold(text)


@pytest.mark.parametrize("text, name", [
    ("# Samples: 4K of event 'cpu-clock'\n# Event count (approx.): 1000\n#\n 50.00%  app  app  [.] f\n", "perf report"),
    ("v8-version,11,3,244,8,-node.26,0\nshared-library,/bin/node,0x1,0x2,0\n", "V8"),
    ("Statistical profiling result from isolate.log, (9 ticks, 0 unaccounted, 0 excluded).\n", "--prof-process"),
    ("# callgrind format\nversion: 1\nevents: Ir\nfn=(1) main\n16 20\n17 4\n18 1\n19 1\n", "callgrind"),
    ("File: app\nType: cpu\n-----------+---------\n      10ms   main.work\n", "text of pprof"),
    ("Type: cpu\nShowing nodes accounting for 1.74s, 100% of 1.74s total\n", "text of pprof"),
    ("PeriodType: cpu nanoseconds\nPeriod: 10000000\nSamples:\n", "text of pprof"),
    ("::: {a}{b}\n   Hot threads at 2026-01-18T08:42:32Z, interval=500ms:\n", "hot_threads"),
    ("heap profile: 1: 8 [2: 16] @ heap/1048576\n1: 8 [2: 16] @ 0x1\n#\t0x1\tmain.f+0x1\t/m.go:1\n", "debug=1"),
    ("--- mutex:\ncycles/second=1\n900 4 @ 0x1\n#\t0x1\tmain.f+0x1\t/m.go:1\n", "debug=1"),
    ("    waker:           a 1\n    f\n    --               --\n    g\n    target:          b 2\n        9\n", "-f"),
    ('{"type": "attached_probes", "data": {"probes": 1}}\n', "bpftrace"),
])
def test_refused_by_name(text, name):
    said = run(stdin=text, status=1).said
    assert "does not read" in said and name in said
