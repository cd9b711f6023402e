"""Usage, help, statistics and progress."""
import os
import pty
import re
import select
import subprocess

import pytest
from program import COMMANDS, CORPORA, ROOT, SANITIZED, options_of, run, sample


@pytest.mark.parametrize("arguments, message", [
    ("--kernal", "did you mean '--kernel'?"),
    ("-kernel", "did you mean '--kernel'?"),
    ("--weight=sampels", "did you mean 'samples'?"),
    ("--input-format=pref", "did you mean 'perf'?"),
    ("-j 0", "a number from 1 to 1024"),
    ("-j", "'--threads' needs a value"),
    ("--pid=3", "'--pid' takes no value"),
    ("--chunk-size=1X", "a size such as"),
    ("- -", "only once"),
    ("batch .", "-o OUT"),
    ("batch . -o out --layout={a}/* --group-by=b", "has no {b}"),
    ("batch . -o out --shard=2/2", "I from 0"),
    ("report -s symbl", "did you mean 'symbol'?"),
    ("report -s parent", "needs --parent"),
    ("runs --all-events", "one event"),
    ("runs --interval=fast", "a time such as"),
    ("--runs=a -o a", "a file each"),
    ("--include=(", "missing closing parenthesis"),
    ("--rename=a", "REGEX=TEXT"),
    ("--rename=a=$2", "$1 for a group"),
    ("--only-cpu=3-1", "rising ranges"),
    ("--time=5", "FROM,TO"),
    ("--time=5,4", "FROM lies after TO"),
    ("--states=blokced", "did you mean 'BLOCKED'?"),
    ("-o out.csv", "--format folded"),
])
def test_wrong_usage(arguments, message, tmp_path):
    assert message in run(*arguments.split(), status=2, cwd=tmp_path).said


@pytest.mark.parametrize("arguments, note", [
    ("flamgraph", "did you mean the command 'flamegraph'?"), ("-j2 report", "'report'? It must be the first"),
    ("--flamechart", "-o FILE.svg"),
])
def test_a_likely_slip_gets_a_note(arguments, note):
    assert note in run(*arguments.split(), CORPORA / "c-fp.txt", status=(0, 3)).said


def test_help_is_a_command_too(tmp_path):
    assert run("help", cwd=tmp_path).stdout == run("--help").stdout
    assert run("help", "report", cwd=tmp_path).stdout == run("report", "--help").stdout
    assert "did you mean 'report'?" in run("help", "reprot", status=2, cwd=tmp_path).said


@pytest.mark.parametrize("name", ["help", *COMMANDS])
def test_a_file_named_like_a_new_command_is_still_an_input(name, tmp_path):
    (tmp_path / name).write_text(sample("f"))
    done = run(name, "--no-comm", stdin=sample("g"), cwd=tmp_path, status=(0, 1, 2))
    is_new = name not in ("collapse", "runs", "report", "flamegraph", "diff", "batch")
    assert (done.stdout == b"f 1\n") == ("is read as an input" in done.said) == is_new


def test_a_command_is_not_hidden_by_a_plain_folder_or_by_its_own_output(tmp_path):
    with open(tmp_path / "help", "w") as output:
        run("help", stdout=output, cwd=tmp_path)
    assert (tmp_path / "help").read_text().startswith("usage")
    (tmp_path / "help").unlink()
    (tmp_path / "help").mkdir()
    assert run("help", cwd=tmp_path).stdout.startswith(b"usage")


def test_perf_s_options_work_and_leave_older_abbreviations_alone():
    path = CORPORA / "c-fp.txt"
    assert run("report", "-i", path, "--children", "--no-children", "--input", "perf", "--no-c", "--so",
               "symbol").stdout == run("report", path, "--no-comm", "--sort", "symbol").stdout


def test_options_may_follow_inputs(tmp_path):
    (tmp_path / "-odd").write_text(sample("g"))
    assert run("collapse", "-", "--no-comm", "-n2", "--", "-odd", stdin=sample("f"),
               cwd=tmp_path).stdout == b"f 1\ng 1\n"


def test_the_manual_has_exactly_the_options_of_the_help():
    in_help = set().union(*map(options_of, COMMANDS))
    rows = re.findall(r"(?m)^\| (`-.*?) \|", (ROOT / "docs/reference.md").read_text())
    assert {option for row in rows for option in re.findall(r"--[\w-]+", row)} == in_help


@pytest.mark.parametrize("name, options, same_as, source", [
    ("stackcollapse-perf.pl", "-kernel -tid -event-filter cpu-clock", "--kernel --tid", "c-fp.txt"),
    ("stackcollapse-perf", "--all", "--all", "node-jit.txt"),
    ("stackcollapse-jstack.pl", "-noinclude-tname -short", "--no-include-tname --shorten-pkgs", "jstack-8.txt"),
    ("stackcollapse-lockstat.awk", "", "", "../tests/cases/lockstat-no-stacks.txt"),
])
def test_a_link_with_an_old_name_takes_that_script_s_options(name, options, same_as, source, tmp_path):
    (tmp_path / name).symlink_to(SANITIZED)
    assert run(*options.split(), CORPORA / source, binary=tmp_path / name).stdout == run(
        *same_as.split(), CORPORA / source).stdout


def test_the_readme_shows_real_output():
    command, output = re.search(r"\$ scripts/run (.*)\n((?:[^`].*\n)+)", (ROOT / "README.md").read_text()).groups()
    assert run(*command.split(), cwd=ROOT).stdout.decode() == output


def test_stats():
    said = run("--stats", CORPORA / "c-fp.txt").said
    assert f"{(CORPORA / 'c-fp.txt').stat().st_size} in" in said
    assert "74 counted of 74" in said
    assert "peak memory" in said


def test_a_terminal_as_input_gets_help():
    _, terminal = pty.openpty()
    done = subprocess.run([SANITIZED], stdin=terminal, capture_output=True, timeout=60)
    assert done.returncode == 2
    assert b"usage: foldstack" in done.stderr


def test_a_terminal_shows_progress():
    screen, terminal = pty.openpty()
    with subprocess.Popen([SANITIZED], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=terminal,
                          env={**os.environ, "TERM": "xterm"}) as process:
        process.stdin.write(sample("f").encode() * 40000)
        process.stdin.flush()
        assert select.select([screen], [], [], 60)[0]
        assert b"MB/s" in os.read(screen, 1000)
        assert process.communicate()[0] == b"app;f 40000\n"
