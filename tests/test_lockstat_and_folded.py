"""lockstat reports, and folded text as an input."""
import pytest
from program import CORPORA, ROOT, fold, run, weights

SECTIONS = (ROOT / "tests/cases/lockstat-lock-sections.txt").read_text()
RULE = "-" * 79 + "\n"
BUCKETS = " 0" * 64


def test_parsable_rows():
    text = f"1 3 lock f+0x2 0.000000 450{BUCKETS} enter+0x1 f+0x2 g+0x9 h\n"
    text += "1 2 lock f 0.000000 50\n0 9 lock s 0.000000 1\n"
    assert fold(text) == "f 2\nh;g;f 3\n"
    assert fold(text, "--weight=time") == "f 50\nh;g;f 450\n"
    assert fold(text, "--event-filter=Adaptive mutex spin") == "s 9\n"


def test_a_repeated_caller_is_recursion_in_a_profile():
    assert fold(f"56 4 cpu[0] f 0.000000 9{BUCKETS} f g\n") == "g;f;f 4\n"


def test_rates_and_rows_without_times():
    text = "ops/s indv cuml rcnt          Lock  Caller\n" + RULE + "   12 100% 100% 0.00          lock  ufs`put+0x1c\n"
    done = run(stdin=text)
    assert done.stdout == b"ufs`put 12\n"
    assert "rates per second" in done.said
    assert "has no times" in run("--weight=time", stdin=text, status=1).said


def test_all_sections():
    assert "Adaptive mutex block;flush;put_tile 2\n" in fold(SECTIONS, "--all-events")


def test_what_is_no_time_spent_is_refused():
    assert "lateness" in run("--weight=time", ROOT / "tests/cases/lockstat-no-stacks.txt", status=1).said
    assert "not headed nsec" in run("--weight=time", stdin=SECTIONS.replace("nsec", "spin"), status=1).said


@pytest.mark.parametrize("text, option", [
    ("Count genr cuml rcnt     nsec Lock   Caller\n" + RULE + "    9  50% ---- 0.00     1500 lock   f\n", "-g"),
    ("Event     Time        Owner  Lock                      Caller\n" + RULE, "-T"),
    (" 0     1234567  ffffff01a0  lock                      f+0x1\n", "-T"),
    ("                  16 Adaptive mutex spin\n", "-D 0"),
])
def test_a_report_that_cannot_be_summed_is_refused_by_name(text, option):
    assert f"lockstat {option} report" in run(stdin=text, status=1).said


def test_a_cut_record_is_dropped():
    assert run(stdin=SECTIONS[:SECTIONS.index("|       ")], status=3).stdout == b"task_start;shelve;put_tile 9\n"


def test_results_fold_to_themselves():
    for path in (ROOT / "tests/expected").iterdir():
        assert run("--strict", "--input-format=folded", path).stdout == path.read_bytes()


def test_a_result_merges_with_a_capture():
    once = run(CORPORA / "c-fp.txt").stdout
    assert weights(run("-", CORPORA / "c-fp.txt", stdin=once).stdout) == weights(once) + weights(once)


def test_fractions_are_summed_exactly():
    done = run(stdin="a;b 0.1\n" * 25 + "a;c 9007199254740993.4\n")
    assert done.stdout == b"a;b 3\na;c 9007199254740993\n"
    assert "2 stacks had fractions" in done.said


def test_a_comparison_is_refused_unless_the_format_is_named():
    assert "--input-format folded" in run(stdin="a;b 1 2\na;c 3 4\n", status=1).said
    assert fold("a;thread 7 500\n", "--input-format=folded") == "a;thread 7 500\n"


def test_a_command_that_ends_in_a_number_is_no_stack():
    assert fold("me@box:~$ tail -n 2\na;b 3\na;c 2\n") == "a;b 3\na;c 2\n"


@pytest.mark.parametrize("name", ["scala.Predef$", "Main$ (Main.scala:3)", "$"])
def test_a_lone_name_with_a_dollar_is_no_prompt(name):
    assert weights(run(stdin=f"a;b 3\n{name} 10\na;c 2\n").stdout).total() == 15


def test_a_line_with_no_weight():
    assert ":2: line does not end in a weight" in run(stdin="a;b 1\na;c -2\na;d 1\n").said
    assert run(stdin="a;b 1\na;c 1\na;d", status=3).stdout == b"a;b 1\na;c 1\n"
