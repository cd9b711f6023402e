"""--off-cpu, --weight=time on thread dumps, and --time-order."""
import pytest
from program import CORPORA, fold, run, sample, weights


@pytest.mark.parametrize("function", ["rest", "wait_for_index"])
def test_the_waits_of_a_real_program(function):
    truth = [line.split() for line in (CORPORA / "stall-off-cpu.truth").read_text().splitlines()]
    want = sum(float(end) - float(start) for name, _, _, start, end in truth if name == function)
    got = weights(run("--off-cpu", f"--include=^{function}$", CORPORA / "stall-off-cpu.txt.gz").stdout)
    assert sum(got.values()) / 1e9 == pytest.approx(want, rel=0.05)


def switch(time, tid, leaf, state, next_tid, shift=0, is_compact=False):
    comm = "swapper" if tid == 0 else "app"
    payload = (f"{comm}:{tid + shift} [120] {state} ==> x:{next_tid + shift} [120]" if is_compact else
               f"prev_comm={comm} prev_pid={tid + shift} prev_prio=120 prev_state={state} ==> "
               f"next_comm=next_pid=5 next_pid={next_tid + shift} next_prio=120")
    return f"{comm} {tid:5} [000] {time:.6f}: sched:sched_switch: {payload}\n\t            1000 {leaf} (/a)\n\n"


@pytest.mark.parametrize("form", [{}, {"is_compact": True}, {"shift": 9000}])
def test_a_wait_ends_at_another_sample_s_next_pid(form):
    text = "".join(switch(*row, **form) for row in [
        (1.5, 2, "spin", "R+", 0), (1.0, 1, "read", "D", 2), (1.7, 0, "idle", "R", 1), (2.0, 1, "read", "S", 2),
        (3.0, 2, "exit", "X", 0)])
    done = run("--off-cpu", stdin=sample("f") + text)
    assert done.stdout == b"app;read 700000000\napp;spin;[preempted] 500000000\n"
    assert "left out 1 wait whose end is not known" in done.said
    assert fold(text, "--off-cpu", "--only-tid=1") == "app;read 700000000\n"
    assert fold(text, "--off-cpu", "--time-order", "--hide=app") == "read 700000000\nspin;[preempted] 500000000\n"


def test_a_wait_ends_at_a_switch_record():
    text = (sample("f", event="context-switches", time=1) + "app    12 [000] 1.000001: PERF_RECORD_SWITCH OUT preempt\n"
            "app    12 [000] 1.250000: PERF_RECORD_SWITCH_CPU_WIDE IN   prev pid/tid: 1/1\n")
    assert fold(text, "--off-cpu") == "app;f;[preempted] 250000000\n"


@pytest.mark.parametrize("text", [sample("f"), switch(1, 1, "read", "S", 0) + switch(2, 1, "read", "S", 0), "a;b 1\n"])
def test_input_with_no_switch_in_is_refused(text):
    assert "perf " in run("--off-cpu", stdin=text, status=1).said


def dump(*threads):
    return "".join(f'"{name}" #{number} prio=5 cpu={cpu}ms tid=0x1 nid={number} runnable [0x2]\n'
                   f"   java.lang.Thread.State: {state}\n\tat A.f(A.java:1)\n\n"
                   for number, (name, state, cpu) in enumerate(threads, 1))


def test_a_java_thread_weighs_the_growth_of_its_cpu_time(tmp_path):
    first = dump(("busy", "BLOCKED", "100.00"), ("asleep", "RUNNABLE", "5.00"))
    second = dump(("busy", "RUNNABLE", "350,25"), ("asleep", "RUNNABLE", "5.00"))
    (tmp_path / "first").write_text(first)
    assert fold(first + second, "--weight=time") == "busy;A.f 250250000\n"
    assert run("--weight=time", tmp_path / "first", "-", stdin=second).stdout == b"busy;A.f 250250000\n"
    assert "needs two thread dumps" in run("--weight=time", stdin=first, status=1).said
    assert "no cpu= fields" in run("--weight=time", CORPORA / "jstack-8.txt", status=1).said


def test_time_order_merges_only_neighbours():
    text = "".join(sample(leaf, time=time, period=2) for leaf, time in zip("abaac", [4, 3, 1, 2, 3]))
    assert fold(text, "--time-order") == "app;a 4\napp;b 2\napp;c 2\napp;a 2\n"
    assert fold(text, "--time-order", "--exclude=^[bc]$") == "app;a 6\n"
    assert fold("b 1\na 2\na 3\nb 4\n", "--time-order") == "b 1\na 5\nb 4\n"
