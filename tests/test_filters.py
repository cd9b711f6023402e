"""Filters and renaming, which are the same for every format."""
import pytest
from program import CORPORA, ROOT, TINY_CHUNKS, fold, run, sample

SAMPLES = (sample("a", comm="web server", ids="    7/12   ", cpu=0, time=10.0)
           + sample("b", comm="db", ids="    7/13   ", cpu=1, time=10.5)
           + sample("c", comm="db", ids="    9/9    ", cpu=5, time=11.5))


@pytest.mark.parametrize("options, leaves", [
    ("--only-pid=7", "ab"), ("--only-tid=9,12", "ac"), ("--only-cpu=1-5", "bc"), ("--only-cpu=0 --only-cpu=5", "ac"),
    ("--only-comm=^web.s", "a"), ("--only-comm=db --only-pid=7", "b"), ("--time=10.5,11.5", "b"), ("--time=,10.5", "a"),
    ("--time=+0.5,", "bc"), ("--time=+0.000001,+1.500001", "bc"), ("--only-comm=db --time=+0.6,", "c"),
])
def test_sample_filters(options, leaves):
    assert fold(SAMPLES, "--no-comm", *options.split()) == "".join(f"{leaf} 1\n" for leaf in leaves)


def test_relative_time_counts_from_each_input_s_first_sample_however_late_that_comes(tmp_path):
    records = "app    12 0.000000: PERF_RECORD_COMM: app:12/12\n" * 40000
    (tmp_path / "late").write_text(records + sample("x", time=70) + sample("y", time=72))
    for chunks in ([], ["--chunk-size=3000"]):
        assert run("--no-comm", "--time=+1,", *chunks, tmp_path / "late", "-", stdin=SAMPLES).stdout == b"c 1\ny 1\n"


def test_the_first_event_is_chosen_before_any_filter():
    done = run("--only-cpu=1", stdin=sample("a", event="one") + sample("b", event="two", cpu=1))
    assert done.stdout == b""
    assert "the filters leave none of 1 sample" in done.said


@pytest.mark.parametrize("option, source, hint", [
    ("--only-cpu=0", CORPORA / "c-fp.txt", "perf record --sample-cpu"),
    ("--only-pid=13907", CORPORA / "c-fp.txt", "perf script -F +pid"),
    ("--time=1,", CORPORA / "c-fp-minimal.txt", "-F +time"),
    ("--only-comm=a", CORPORA / "c-fp-no-header.txt", "-F +comm"),
    ("--only-cpu=0", CORPORA / "jstack-8.txt", "a thread dump has none"),
    ("--states=BLOCKED", CORPORA / "jstack-21.json", "take the dump with jstack"),
    ("--only-tid=1", ROOT / "tests/cases/lockstat-no-stacks.txt", "a lockstat report has none"),
    ("--only-comm=a", ROOT / "tests/expected/c-fp.folded", "--include"),
])
def test_a_filter_that_the_input_cannot_answer(option, source, hint):
    assert hint in run(option, *TINY_CHUNKS, source, status=1).said


STACKS = "app;main;f;f;g;f 1\napp;main;h_[k] 2\nidle 4\n"


@pytest.mark.parametrize("options, want", [
    ("--include=^g$", "app;main;f;f;g;f 1\n"),
    ("--include=^g$ --include=idle", "app;main;f;f;g;f 1\nidle 4\n"),
    ("--include=main --exclude=g", "app;main;h_[k] 2\n"),
    ("--hide=^[fgh]", "app;main 3\nidle 4\n"),
    ("--hide=.", "[unknown] 7\n"),
    ("--hide=g --fold-recursion --exclude=h|idle", "app;main;f 1\n"),
    ("--fold-recursion --include=g", "app;main;f;g;f 1\n"),
    ("--skip-after=g --skip-after=h", "g;f 1\nh_[k] 2\nidle 4\n"),
    ("--skip-after=f", "app;main;h_[k] 2\nf 1\nidle 4\n"),
    ("--rename=^(i)(dle)$=$2;$1 --exclude=app", "dle:i 4\n"),
    ("--rename=.*=x --fold-recursion", "x 7\n"),
    ("--rename=^=x --rename=[ie]=_ --include=^x_", "x_dl_ 4\n"),
    ("--rename=(?=l)=- --exclude=app", "id-le 4\n"),
])
def test_stack_options(options, want):
    assert fold(STACKS, *options.split()) == want


def test_stack_options_leave_the_event_s_frame():
    assert fold(sample("main", "f"), "--all-events", "--skip-after=f", "--hide=cycles") == "cycles;f 1\n"


@pytest.mark.parametrize("option, frame, want", [
    ("--demangle", "_ZN1n1AIlE1fEi", "n::A<long>::f"),
    ("--demangle", "_ZN1n1fEv@plt_[k]", "n::f@plt_[k]"),
    ("--demangle", "_ZN4core3ptr13drop_in_place17h0123456789abcdefE", "core::ptr::drop_in_place"),
    ("--demangle", "_RNvCs1234_7mycrate3foo", "mycrate::foo"),
    ("--demangle", "_$LT$a..B$u20$as$u20$c..D$GT$::go::_$u7b$$u7b$closure$u7d$$u7d$",
     "<a::B as c::D>::go::{{closure}}"),
    ("--demangle", "Outer$C$1.run", "Outer$C$1.run"),
    ("--demangle", "_Zebra", "_Zebra"),
    ("--strip-ids", "a::b::h0123456789abcdef", "a::b"),
    ("--strip-ids", "f.isra.0.constprop.12.cold_[k]", "f_[k]"),
    ("--strip-ids", "f.part.0:a.c:3", "f:a.c:3"),
    ("--strip-ids", "Mime.part", "Mime.part"),
    ("--strip-ids", "D$$Lambda$2/303563356.run", "D$$Lambda.run"),
    ("--strip-ids", "D$$Lambda/0x00007f1fa4000c28.run", "D$$Lambda.run"),
    ("--strip-ids", "JS:*go a.js:1", "go a.js:1"),
    ("--strip-ids", "Function::call", "Function::call"),
    ("--strip-ids", "stub 0x7fa8 at 0xFF", "stub 0x... at 0x..."),
    ("--strip-ids", "frame-17", "frame-17"),
])
def test_name(option, frame, want):
    assert fold(f"app;{frame} 1\n", option) == f"app;{want} 1\n"


def test_numbered_threads_merge():
    assert fold("kworker/3:1;f 1\nkworker/0:2-events;f 1\nworker-17;f 1\nworker-2;f 1\n",
                "--strip-ids") == "kworker;f 2\nworker;f 2\n"


def test_a_pattern_that_pcre2_gives_up_on_is_no_silent_mismatch():
    assert "cannot match" in run("--exclude=(*LIMIT_MATCH=50)^(a+)+$", stdin=f"b;{'a' * 40}b 1\n", status=1).said
