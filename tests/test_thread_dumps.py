"""Java thread dumps."""
import json

import pytest
from program import CORPORA, TINY_CHUNKS, fold, run, weights


def thread(name, state, *frames, nid="0x10"):
    """Frames go from the root to the leaf."""
    return (f'"{name}" #1 prio=5 os_prio=0 tid=0x1 nid={nid} runnable [0x2]\n   java.lang.Thread.State: {state}\n'
            + "".join(f"\tat {frame if '(' in frame else frame + '(A.java:1)'}\n" for frame in reversed(frames)) + "\n")


DUMP = (thread("pool-1", "RUNNABLE", "java.lang.Thread.run(java.base@17/Thread.java:840)",
               "org.demo.A.f(Native Method)")
        + thread("pool-2", "BLOCKED (on object monitor)", "A.g", nid="17")
        + thread("io", "RUNNABLE", "A.h", "sun.nio.ch.Net.poll") + thread("Attach Listener", "RUNNABLE", "A.i"))


@pytest.mark.parametrize("options, want", [
    ("", "pool;java.lang.Thread.run;org.demo.A.f 1\n"),
    ("--include-tid --shorten-pkgs", "pool-1;j.l.Thread.run;o.d.A.f 1\n"),
    ("--no-include-tname --srcline", "java.lang.Thread.run:Thread.java:840;org.demo.A.f 1\n"),
    ("--states=blocked,WAITING --shorten-pkgs", "io;WAITING;A.h;s.n.c.Net.poll 1\npool;BLOCKED;A.g 1\n"),
    ("--states=all --only-tid=17", "pool;BLOCKED;A.g 1\n"),
    ("--states=all --only-comm=-2$", "pool;BLOCKED;A.g 1\n"),
    ("--idle=^org.demo --shorten-pkgs", ""),
])
def test_options(options, want):
    assert fold(DUMP, *options.split()) == want


def test_a_note_counts_the_threads_left_out():
    assert "threads left out by state: 1 BLOCKED, 1 WAITING, 1 of the JVM's own" in run(stdin=DUMP).said


@pytest.mark.parametrize("text, want", [
    ('"main" prio=5 Id=1 RUNNABLE\n\tat java.management@17/sun.T.dump(Native Method)\n\tat app//M.main(M.java:2)\n\n',
     "main;RUNNABLE;M.main;sun.T.dump"),
    ('"a" Id=2 BLOCKED on O@1 owned by "RUNNABLE" Id=1\n\tat M.f(M.java:2)\n\t-  blocked on O@1\n\n', "a;BLOCKED;M.f"),
    ('"a" - Thread t@3\n   java.lang.Thread.State: WAITING on Q@7\n\tat M.f(M.java:2)\n\n', "a;WAITING;M.f"),
    ("Thread 7: (state = IN_JAVA)\n - M.f(int, byte[]) @bci=1, line=4 (Compiled frame)\n", "[unknown];RUNNABLE;M.f"),
    ('"a" #1 [2] prio=5 tid=0x1\n   Carrying virtual thread #9\n\tat C.run(C.java:1)\n\tat W.run(W.java:1)\n'
     "   Mounted virtual thread #9\n\tat M.g(M.java:1)\n\tat M.f(M.java:1)\n\n", "a;RUNNABLE;W.run;C.run;M.f;M.g"),
    ('#3 "a" WAITING 2026-01-01T00:00:00Z\n    at java.base/M.f(M.java:1)\n\n', "a;WAITING;M.f"),
    ('{"threadDump": {"threads": [{"tid": "3", "name": "a", "state": "BLOCKED", "stack": ["M.f(M.java:1)"]}]}}',
     "a;BLOCKED;M.f"),
])
def test_producer(text, want):
    assert fold(text, "--states=all") == f"{want} 1\n"


def test_a_dump_deep_in_a_log():
    log = 'GET / took long\n"quoted" line\njava.io.IOException: x\n\tat Not.counted(Not.java:1)\n' * 30000
    done = run(stdin=log + DUMP + log)
    assert done.stdout == run(stdin=DUMP).stdout
    assert ":4: a frame belongs to no thread" in done.said and "60000 in all" in done.said
    assert "no profile" in run(stdin=log, status=1).said


def test_an_exception_that_is_logged_into_a_thread_adds_no_frames():
    done = run(stdin=thread("a", "RUNNABLE", "A.f")[:-1] + "java.io.IOException: x\n\tat Not.counted(Not.java:1)\n")
    assert done.stdout == b"a;A.f 1\n"
    assert ":4: the thread above is taken to end here" in done.said


def test_a_thread_that_is_cut_within_a_frame_is_dropped():
    text = thread("a", "RUNNABLE", "A.f") + thread("b", "RUNNABLE", "A.f", "A.g")
    assert run(stdin=text[:-6], status=3).stdout == b"a;A.f 1\n"


def test_a_thread_that_is_cut_within_a_lock_line_is_dropped():
    assert run(stdin=thread("a", "RUNNABLE", "A.f")[:-1] + "\t- waiting to lo", status=3).stdout == b""


def test_json_among_other_text():
    text = (CORPORA / "jstack-21.json").read_text()
    assert weights(fold(text + DUMP + "done\n")) == weights(fold(text)) + weights(fold(DUMP))
    assert "cut short" in run(stdin=text[:text.index("},\n") + 3] + text, status=3).said


def test_json_folds_to_its_threads_however_it_is_laid_out():
    text = (CORPORA / "jstack-21.json").read_text()
    dump = json.loads(text)
    threads = [entry for container in dump["threadDump"]["threadContainers"] for entry in container["threads"]]
    done = run(stdin=text)
    assert sum(weights(done.stdout).values()) == sum(1 for entry in threads if entry["stack"])
    assert b"[unknown];java.lang.VirtualThread.run;Demo.lambda$main$12;Demo.spin 1\n" in done.stdout
    assert "no thread states" in done.said
    for other in (json.dumps(dump), json.dumps(dump, indent="\t", sort_keys=True)):
        assert fold(other).encode() == done.stdout


def test_cut_json_keeps_its_whole_threads():
    text = (CORPORA / "jstack-21.json").read_text()
    whole = weights(run(stdin=text).stdout)
    for length in (len(text) // 2, text.index("},\n", len(text) // 2) + 3):
        part = weights(run(*TINY_CHUNKS, stdin=text[:length], status=3).stdout)
        assert part and part < whole


@pytest.mark.parametrize("depth, status", [(65536, 0), (65537, 1), (200000, 1)])
def test_the_limit_on_a_json_stack_is_exact_whatever_its_frames_hold(depth, status):
    dump = {"threadDump": {"threads": [{"name": "main", "stack": ['A.f(a,"b,\\",c)'] * depth}]}}
    done = run(stdin=json.dumps(dump), status=status)
    assert "deeper than the limit" in done.said if status else done.stdout.count(b";") == depth


@pytest.mark.parametrize("text, want", [
    ('"ui" prio=0 tid=0x0 nid=0x0 runnable\n     java.lang.Thread.State: RUNNABLE\n (in native)\n\n'
     "\tat M.g(M.java:1)\n\tat M.f(M.java:1)\n", "ui;RUNNABLE;M.f;M.g"),
    ('"a" #1 prio=5 runnable\n\tat M.g(M.java:1)\n\n\n\tat M.f(M.java:1)\n', "a;RUNNABLE;M.f;M.g"),
    ('"main" prio=5 tid=1 Blocked\n  | group="main" sCount=1\n  native: #00 pc 0004df5c  /lib/libc.so (syscall+28)\n'
     "  at a.M.g (M.java:1)\n  at a.M.f(M.java:1)\n", "main;BLOCKED;a.M.f;a.M.g"),
    ('"main" prio=5 tid=1 Native\n  | state=S schedstat=( 1 2 3 )\n  at a.M.f(Native method)\n', "main;WAITING;a.M.f"),
    ('"main" prio=5 tid=1 Native\n  | state=R schedstat=( 1 2 3 )\n  at a.M.f(Native method)\n', "main;RUNNABLE;a.M.f"),
    ("Thread t@7: (state = BLOCKED)\n - M.f(int) @bci=1, line=4 (Compiled frame)\n", "[unknown];BLOCKED;M.f"),
    (thread("a", "RUNNABLE", "a.T.adds (small) numbers(T.kt:3)"), "a;RUNNABLE;a.T.adds (small) numbers"),
])
def test_a_dump_from_an_ide_a_phone_or_a_paste(text, want):
    assert fold(text, "--states=all") == f"{want} 1\n"


@pytest.mark.parametrize("leaf, state", [
    ("x.Loop.nativePollOnce(Native Method)", "WAITING"),
    ("x.Ring.ioUringEnter(Native Method)", "WAITING"),
    ("x.Usb.wait_for_event(Native Method)", "WAITING"),
    ("x.Zmq.recv(Native Method)", "WAITING"),
    ("x.Db.selectRows(Native Method)", "RUNNABLE"),
    ("x.Loop.busyWait(Native Method)", "RUNNABLE"),
    ("x.Queue.poll(Queue.java:1)", "RUNNABLE"),
    ("java.lang.Object.wait(Native Method)", "RUNNABLE"),
])
def test_a_native_leaf_that_is_named_like_a_wait_is_one(leaf, state):
    assert fold(thread("a", "RUNNABLE", leaf), "--states=all").split(";")[1] == state


def test_a_callback_from_a_native_wait_works():
    assert fold(thread("a", "RUNNABLE", "x.Loop.poll(Native Method)", "A.f")) == "a;x.Loop.poll;A.f 1\n"


def test_a_virtual_thread_does_not_count_again_as_its_carrier():
    text = ('#3 "carrier" RUNNABLE 2026-01-01T00:00:00Z\n    at jdk.internal.vm.Continuation.run(C.java:1)\n\n'
            '#4 "task" virtual RUNNABLE 2026-01-01T00:00:00Z\n    at M.f(M.java:1)\n\n')
    assert fold(text) == "task;M.f 1\n"


def test_frames_below_an_unknown_header_do_not_join_the_thread_above():
    done = run(stdin=thread("a", "RUNNABLE", "A.f") + "Thread b is busy\n\tat B.g(B.java:1)\n")
    assert done.stdout == b"a;A.f 1\n"
    assert ":6: a frame belongs to no thread" in done.said


@pytest.mark.parametrize("rest", ["", "<main>\n   java.lang.Thread.State: RUNNABLE\n\tat A.f(A.java:1)\n"])
def test_a_dump_of_which_no_thread_could_be_read_fails(rest):
    assert "no thread of the dump could be read" in run(stdin="Full thread dump VM:\n\n" + rest, status=1).said


def test_a_dump_whose_threads_all_wait_is_an_empty_result():
    assert fold(thread("a", "WAITING", "A.f")) == ""


def test_the_text_of_jfr_print_is_refused_by_name():
    text = ('jdk.ExecutionSample {\n  startTime = 10:00:00.123\n  sampledThread = "main" (javaThreadId = 1)\n'
            "  stackTrace = [\n" + "    A.f(int) line: 12\n" * 64 + "  ]\n}\n")
    assert "jfr print" in run(stdin=text, status=1).said
