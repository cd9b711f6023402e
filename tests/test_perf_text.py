"""What perf script text folds to."""
import random
from collections import Counter

import pytest
from program import CORPORA, TINY_CHUNKS, fold, run, sample, weights


@pytest.mark.parametrize("frame, options, want", [
    ("[unknown] (/lib/libc.so.6 (deleted))", "", "[libc.so.6]"),
    ("[unknown] (/lib/libc.so.6)", "--addrs", "[libc.so.6 <1000>]"),
    ("[unknown] ([unknown])", "--addrs --all", "[unknown <1000>]"),
    ("[unknown] (/lib/libc.so.6+0x1234)", "", "[libc.so.6]"),
    ("f+0x1 (/odd(path/lib.so)", "", "f"),
    (" (/lib/libc.so.6)", "", " "),
    ("f(char 'a') (/a)", "--raw-names", "f(char 'a')"),
    ('"f"(int) (/a)', "", "f"),
    ("RegExp:a(b)->c;'d' (/a)", "", "RegExp:a(b)->c:d"),
    ("f (/lib/modules/x.ko.zst)", "--kernel", "f_[k]"),
    ("f ([vdso])", "--kernel", "f_[k]"),
    ("f ([heap])", "--kernel", "f"),
    ("f ([anon:jit])", "--all", "f"),
    ("f ([JIT app cache])", "--all", "f_[j]"),
    ("f_[j] (/var/tmp/perf-7.map)", "--jit", "f_[j]"),
    ("f->g_[i]->h (/tmp/perf-7.map)", "--jit", "f_[j];g_[i];h_[i]"),
])
def test_frame(frame, options, want):
    assert fold(sample(frame), *options.split()) == f"app;{want} 1\n"


def test_a_symbol_that_is_one_parenthesis_is_no_frame():
    assert fold(sample("main", "(idle) (/a)", "f")) == "app;main;f 1\n"


def test_only_a_java_thread_loses_the_leading_l():
    text = sample("La/B;::c", comm="java") + sample("La/B;::c", comm="other")
    assert fold(text, "--no-comm") == "La/B:::c 1\na/B:::c 1\n"


@pytest.mark.parametrize("ids, option, want", [
    ("   12", "--pid", "app-?"), ("   12", "--tid", "app-?/12"), ("    7/12   ", "--pid", "app-7"),
    ("    7/12   ", "--tid", "app-7/12"), ("   -1/-1   ", "--tid", "app--1/-1"),
])
def test_root_with_ids(ids, option, want):
    assert fold(sample("f", ids=ids), option) == f"{want};f 1\n"


@pytest.mark.parametrize("name", ["odd-names.txt", "odd-names-flat.txt"])
def test_any_thread_name_is_read_whole(name):
    roots = {stack.split(";")[0] for stack in weights(fold((CORPORA / name).read_bytes()))}
    assert roots == {"a_1_b", "#1", "x", "kworker/0:1", "[unknown]", "123", "a:b", "x_12_[003]_4.5:", "trail",
                     "beef_f_(x)", "two_lines", "café", "abcdefghijklmn\udcc3", "dead", "C2_CompilerThre"}


def test_a_thread_name_may_end_in_a_line_end():
    assert fold(sample("f", comm="echoed\n") * 2) == "echoed;f 2\n"


def test_a_short_stray_line_is_not_taken_for_part_of_a_known_name():
    done = run(stdin=sample("f") + "oops\n" + sample("f"))
    assert done.stdout == b"app;f 2\n"
    assert "standard input:4: line not understood: 'oops'" in done.said


def test_a_sample_without_frames_is_its_root():
    assert fold(sample() + sample("f")) == "app 1\napp;f 1\n"
    assert fold(sample() + sample("f"), "--no-comm") == "[unknown] 1\nf 1\n"


def test_a_payload_may_hold_empty_lines():
    text = "app    12 [000] 1.000000: a:b: text=one\n\nthree four five six\n\t            1000 f (/a)\n\n"
    assert fold(text * 3) == "app;f 3\n"


def test_a_payload_is_no_frame():
    assert fold("              sh 18087 [000]  2762.372977: a:b: 42 bytes read (pid 7)\n") == "sh 1\n"


def test_pasted_frames():
    text = "app    12 1.000000: ev: \n            3b2f Builtin: Foo (/a)\n12b6 g+0x5 (inlined)\n4010 main (/a)\n\n"
    assert fold(text) == "app;main;g;Builtin: Foo 1\n"


def test_frames_whose_header_was_removed_are_not_counted():
    done = run(stdin=sample("f") + sample("g").split("\n", 1)[1] + sample("f"))
    assert done.stdout == b"app;f 2\n"
    assert ":4: frames with no header above them" in done.said


def test_a_source_line_goes_before_the_mark():
    text = "app    12 1.000000: ev: \n\t            1000 f ([k])\n  a.c:3\n\t            2000 g (/a)\n  ??:0\n\n"
    assert fold(text, "--srcline", "--kernel") == "app;g;f:a.c:3_[k] 1\n"


EVENTS = sample("a", event="cycles:u", period=5) + sample("b", event="faults") + sample("c", event="cycles:k")


def test_the_first_event_counts_and_a_note_names_the_others():
    done = run(stdin=EVENTS)
    assert done.stdout == b"app;a 5\n"
    assert "left out 'faults' (1 sample), 'cycles:k' (1 sample)" in done.said


def test_the_first_event_is_that_of_the_first_argument(tmp_path):
    (tmp_path / "long").write_text("# remark\n" * 50000 + sample("a", event="one"))
    (tmp_path / "short").write_text(sample("b", event="two") + sample("c", event="one"))
    assert run("-j2", tmp_path / "long", tmp_path / "short").stdout == b"app;a 1\napp;c 1\n"


def test_event_options():
    assert fold(EVENTS, "--event-filter=cycles") == "app;a 5\napp;c 1\n"
    assert fold(EVENTS, "--event-filter=cycles:k") == "app;c 1\n"
    assert fold(EVENTS, "--all-events") == "cycles:k;app;c 1\ncycles:u;app;a 5\nfaults;app;b 1\n"
    assert "the input has 'cycles:u'" in run("--event-filter=cycle", stdin=EVENTS).said


def test_input_that_names_no_event_always_counts():
    text = EVENTS + "app    12 \n\t            1000 d (/a)\n\n"
    assert run(stdin=text).stdout == b"app;a 5\napp;d 1\n"
    assert fold(text, "--event-filter=faults") == "app;b 1\napp;d 1\n"


def test_weights():
    clock = sample("f", event="cpu-clock:u", period=250)
    assert fold(sample("f", period=0)) == "app;f 1\n"
    assert fold(clock, "--weight=samples") == "app;f 1\n"
    assert fold(clock + EVENTS, "--weight=time") == "app;f 250\n"
    assert "cannot weigh 'cycles:u' by time" in run("--weight=time", stdin=EVENTS, status=1).said


def generate_capture(chance):
    """Text in a random one of perf's layouts, and what it must fold to."""
    fields = {name for name in ("tid", "cpu", "time", "period", "event", "dso") if chance.random() < 0.7}
    has_chains, has_source = chance.random() < 0.7, chance.random() < 0.3
    closing = chance.choice(["", "", " ABI:2    AX:0x1 ", " insn: 48 01 c2"])
    comms = chance.sample(["app", "Shard 3", "dd", "a:b c", "#2", "cafe", "kworker/0:1", "fourteen bytes"], 3)
    text, want, stack = [], Counter(), ["main"]
    for index in range(chance.randrange(1, 120)):
        comm, period = chance.choice(comms), chance.choice([1, 250000, 12345678901])
        del stack[chance.randint(1, len(stack)):]
        stack += chance.choices(["f", "add", "ns::g<int, 2>", "JS:~h a.js:1"], k=chance.randrange(4))
        printed = {"tid": f"{chance.choice([7, 4321, 1234567]):5} ", "cpu": "[003] ", "time": f"{index:5}.000001: ",
                   "period": f"{period:10} ", "event": "cycles:u: "}
        header = f"{comm if has_chains else comm.rjust(16)} " + "".join(printed[f] for f in printed if f in fields)
        frames = [f"{chance.choice([0x401200, 0x7f12ab34cd56]):16x} {name}" + (" (/a b)" if "dso" in fields else "")
                  + ("\n  a.c:1" if has_source else "") for name in reversed(stack)]
        body = "".join(f"\n\t{frame}" for frame in frames) + "\n" if has_chains else f" {frames[0]}"
        text.append(f"{header}{body}{closing}\n")
        want[";".join([comm.replace(" ", "_"), *(stack if has_chains else stack[-1:])])] += (
            period if "period" in fields else 1)
    return "".join(text), want


@pytest.mark.parametrize("seed", [pytest.param(seed, marks=[pytest.mark.full] * (seed >= 20)) for seed in range(120)])
def test_any_layout_folds_to_what_was_generated(seed, tmp_path):
    chance = random.Random(seed)
    text, want = generate_capture(chance)
    expected = "".join(f"{stack} {want[stack]}\n" for stack in sorted(want)).encode()
    (tmp_path / "capture").write_text(text)
    assert run("--strict", *TINY_CHUNKS, stdin=text).stdout == expected
    assert run("--strict", "-j", chance.randint(1, 8), "--chunk-size", chance.randint(1, 5000),
               tmp_path / "capture").stdout == expected


@pytest.mark.parametrize("event, is_cycles", [
    ("cpu/cycles/P", True), ("cpu_atom/cycles/", True), ("armv8_pmuv3_0/cycles/", True),
    ("armv9_neoverse_v2/cycles/u", True), ("apple_firestorm_pmu/cycles/", True), ("cpum_cf/cycles/", True),
    ("arm_dsu_0/cycles/", False), ("uncore_imc_0/cycles/", False),
])
def test_an_event_has_one_name_on_every_core_pmu(event, is_cycles):
    text = sample("f") + sample("g", event=event)
    assert fold(text, "--event-filter=cycles") == "app;f 1\n" + "app;g 1\n" * is_cycles


def test_an_older_simpleperf_does_not_pad_its_microseconds():
    text = "".join(f"a.thread.with.a.long.name\t12 [001] {time}:\t\t5 cpu-clock:\n\t            1000 {leaf} (/a)\n\n"
                   for time, leaf in [("7.900", "f"), ("7.100000", "g"), ("7.700000", "h")])
    assert fold(text, "--time=,7.5") == "a.thread.with.a.long.name;f 5\na.thread.with.a.long.name;g 5\n"
