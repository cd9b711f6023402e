"""The records of perf.data that depend on the version of perf, on the kernel or on the CPU."""
import gzip
import struct

import perf_layouts as layouts
import pytest
from program import CORPORA, TINY_CHUNKS, run, weights

FOLDER = CORPORA / "perf-data"
FILES = [f"--symfs={FOLDER}/root", f"--buildid-dir={FOLDER}/none"]
WAITS = {"main;[a]": 1000, "worker;[b];[preempted]": 2000, "main;[c]": 4000}
DAMAGED = "tracing data is damaged"


def fold(recording, *options):
    done = run(*FILES, *options, stdin=recording)
    assert run(*FILES, *options, *TINY_CHUNKS, stdin=recording).stdout == done.stdout
    return weights(done.stdout), done.said


@pytest.mark.parametrize("name, options", [
    ("6.12-group", ["--tid", "--all-events"]), ("7.2-compressed", ["--tid"]), ("7.2-deferred", ["--tid"]),
    ("7.2-switches", ["--off-cpu"])])
def test_a_newer_perf_s_recording_folds_as_its_text_does(name, options):
    want = weights(run(*options, stdin=gzip.decompress((FOLDER / f"{name}.txt.gz").read_bytes())).stdout)
    assert any("begin" in stack for stack in want)
    assert fold((FOLDER / f"{name}.data").read_bytes(), *options)[0] == want


@pytest.mark.parametrize("layout", [(24, 32, 56), (28, 40, 64), (44, 56, 80),
                                    (24, 32, 56, layouts.OLD_STATES, 1024, 64)])
def test_sched_switch_has_its_fields_where_the_tracing_data_says(layout):
    stacks, said = fold(layouts.switches(*layout), "--off-cpu")
    assert stacks == WAITS
    assert "left out" not in said and DAMAGED not in said


@pytest.mark.parametrize("part", [b"tracing", b"header_event", b"ID: 300", b"prev_state;", b"offset:64"])
def test_damaged_tracing_data_is_named_and_every_sample_counts(part):
    named = layouts.record(78, layouts.words(2, 1) + b"sched:sched_switch\0")
    start = 16 + len(layouts.event(0))
    whole = layouts.switches()
    stacks, said = fold(whole[:start] + named + whole[start:].replace(part, b"?" * len(part)), "--off-cpu")
    assert stacks == WAITS
    assert DAMAGED in said


def test_a_field_beyond_the_sample_s_end_is_damage_too():
    stacks, said = fold(layouts.switches().replace(b"offset:64", b"offset:94"), "--off-cpu")
    assert stacks == WAITS
    assert said.count(DAMAGED) == 1


def test_a_file_has_its_tracing_data_after_the_records():
    whole = (FOLDER / "7.2-switches.data").read_bytes()
    stacks, said = fold(whole, "--off-cpu")
    assert DAMAGED not in said
    size_at = sum(struct.unpack_from("<2Q", whole, 40)) + 8
    for damaged in (whole.replace(b"header_page", b"header_pa??"), whole[:size_at] + b"huge" + whole[size_at + 4:]):
        rest, said = fold(damaged, "--off-cpu")
        assert rest == stacks and DAMAGED in said
    assert "cut short" in run(*FILES, stdin=whole[:whole.index(b"header_event")], status=3).said


@pytest.mark.parametrize("options", [[], ["--off-cpu"], ["--weight=time"]])
@pytest.mark.parametrize("is_raw", [False, True])
def test_waits_that_perf_has_measured(is_raw, options):
    assert fold(layouts.waits(is_raw), "--tid", *options)[0] == {"worker-7/8;[b];[a]": 700, "main-7/7;[c]": 5}


def test_such_waits_are_chosen_from_among_the_cpu_s_samples():
    text = "app 7 [000] 1.0: 9 cycles: \n\t1 spin+0x1 (/a)\n\napp 7 [000] 2.0: 700 offcpu-time: \n\t2 nap+0x1 (/a)\n\n"
    assert run("--strict", "--off-cpu", stdin=text).stdout == b"app;nap 700\n"


@pytest.mark.parametrize("options", [[], ["--off-cpu"], ["--weight=time"]])
def test_the_text_of_such_waits(options):
    text = "app 7 [000] 18446744069.414584: 700 offcpu-time: \n\t1010 nap+0x1 (/a)\n\n"
    assert run("--strict", *options, stdin=text * 2).stdout == b"app;nap 1400\n"


def test_an_inherited_counter_is_each_thread_s_own():
    readings = [(7, 50), (8, 20), (7, 60), (8, 70)]
    assert fold(layouts.counters(layouts.INHERIT, *readings))[0] == {"main;[a]": 60, "worker;[a]": 70}
    shared = layouts.counters(0, *sorted(readings, key=lambda pair: pair[1]))
    assert fold(shared)[0] == {"main;[a]": 40, "worker;[a]": 30}


def test_a_new_thread_with_an_old_tid_counts_from_zero():
    assert fold(layouts.counters(layouts.INHERIT, (8, 20), (8, None), (8, 30)), "--no-comm")[0] == {"[a]": 50}


def test_samples_that_a_filter_dropped_are_not_lost():
    assert "lost" not in fold(layouts.losses(1 << 15))[1]
    assert "lost 4321" in fold(layouts.losses(0))[1]


@pytest.mark.parametrize("extras", [0, 1 << 17, 5 << 17])
def test_branch_records_replace_the_user_frames(extras):
    assert fold(layouts.branches(extras), "--no-comm")[0] == {"[c];[b];[a]": 1, "[c];[b];[unknown]": 1, "[c]": 1}


def test_deferred_chains_join_their_samples():
    stacks, said = fold(layouts.deferred())
    assert stacks == {"main;[b];[a];[unknown]": 13, "worker;[c];[unknown]": 2, "worker;[unknown]": 16, "main;[b]": 32}
    assert "2 samples with no user frames" in said


def test_deferred_samples_keep_the_order_of_their_times():
    assert run(*FILES, "--time-order", "--no-comm", stdin=layouts.deferred()).stdout.decode().splitlines() == [
        "[b];[a];[unknown] 1", "[c];[unknown] 2", "[b];[a];[unknown] 12", "[unknown] 16", "[b] 32"]


@pytest.mark.parametrize("machine", [b"aarch64", None])
def test_a_leaf_s_caller_comes_from_the_link_register(machine):
    assert fold(layouts.arm_leaves(machine), "--no-comm")[0] == {"outer;middle;leaf": 3, "outer;middle": 12,
                                                                 "outer;[a]": 16}


def test_other_machines_have_no_link_register():
    assert fold(layouts.arm_leaves(b"riscv64"), "--no-comm")[0]["outer;leaf"] == 3
