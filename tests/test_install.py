"""ninja install, and what it brings."""
import os
import pty
import re
import select
import shutil
import subprocess

import pytest
from program import COMMANDS, CORPORA, ROOT, options_of, run


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    stage = tmp_path_factory.mktemp("stage") / "a b"
    subprocess.run(["ninja", "--quiet", "install"], cwd=ROOT, env={**os.environ, "DESTDIR": str(stage)}, check=True)
    return next(stage.rglob("bin/foldstack")).parent.parent


def test_configure_keeps_a_prefix_until_it_gets_another(tmp_path):
    shutil.copytree(ROOT, tmp_path / "tree", ignore=shutil.ignore_patterns("build", ".*"))
    for arguments in (["--prefix", "/opt/a b"], []):
        run(*arguments, binary=tmp_path / "tree/configure.py")
        commands = run("-t", "commands", "install", binary="ninja", cwd=tmp_path / "tree").stdout
        assert commands.endswith(b"packaging/install '/opt/a b'\n")


def test_the_old_names_stand_in_for_the_scripts_and_stay_out_of_bin(prefix):
    assert os.listdir(prefix / "bin") == ["foldstack"]
    link, capture = prefix / "libexec/foldstack/stackcollapse-perf.pl", CORPORA / "c-fp.txt"
    assert run("-kernel", capture, binary=link).stdout == run("--kernel", capture).stdout
    assert b"usage: foldstack runs" in run("-help", binary=prefix / "libexec/foldstack/perf2runs").stdout


def test_the_man_page_has_every_option_and_status(prefix):
    done = run("--warnings", "-l", prefix / "share/man/man1/foldstack.1", binary="man",
               env={**os.environ, "LC_ALL": "C", "MANWIDTH": "120"})
    page = done.stdout.decode()
    assert done.said == ""
    listed = re.findall(r"(?m)^ {7}(?:-\w, )?(--[\w-]+)(?: [A-Z.,=/]+$|$| +[a-z])", page)
    assert set(listed) == set().union(*map(options_of, COMMANDS))
    assert re.findall(r"(?m)^ {7}(\d) {2,}[A-Z]", page) == ["0", "1", "2", "3"]


@pytest.mark.parametrize("command", COMMANDS)
def test_bash_and_fish_offer_the_options_of_the_help(command, prefix):
    bash = ("compopt() { :; }; source share/bash-completion/completions/foldstack"
            f"; COMP_WORDS=(foldstack {command} --)"
            '; COMP_CWORD=2; _foldstack foldstack -- x; echo "${COMPREPLY[@]}"')
    fish = f"source share/fish/vendor_completions.d/foldstack.fish; complete -C 'foldstack {command} --' | cut -f1"
    for shell, script in (("bash", bash), ("fish", fish)):
        assert set(run("-c", script, binary=shell, cwd=prefix).stdout.decode().split()) == options_of(command)


SHELLS = {
    "bash": ("bash --norc", 'foldstack() { echo "<$*>"; }; source "$SHARE/bash-completion/completions/foldstack"'),
    "zsh": ("zsh -f", 'foldstack() { echo "<$*>"; }; '
                      'fpath+=$SHARE/zsh/site-functions; autoload compinit; compinit -uD'),
    "fish": ("fish --no-config", 'function foldstack; echo "<$argv>"; end; '
                                 'source "$SHARE/fish/vendor_completions.d/foldstack.fish"'),
}
TYPED = {"flameg": "flamegraph", "--kern": "--kernel", "--weight sa": "--weight samples",
         "--weight=sa": "--weight=samples",
         "runs --format ti": "runs --format timestamps", "report -s dso,srcl": "report -s dso,srcline",
         "--input-format js": "--input-format jstack", "capt": "capture.txt", "diff -o capt": "diff -o capture.txt",
         "--symfs roo": "--symfs root", "batch --group-": "batch --group-by", "--threads capt": "--threads capt"}


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_a_line(shell, prefix, tmp_path):
    (tmp_path / "capture.txt").touch()
    (tmp_path / "rooms.txt").touch()
    (tmp_path / "root").mkdir()
    screen, terminal = pty.openpty()
    environment = {**os.environ, "SHARE": str(prefix / "share"), "HOME": str(tmp_path), "TERM": "xterm"}

    def enter(line):
        shown = b""
        os.write(screen, line.encode() + b"\r")
        while not (found := re.search(rb"<([^$<>]*)>\r\n", shown)):
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 4096)
        return found[1].decode().rstrip("/=,")

    with subprocess.Popen(["setsid", "--ctty", *SHELLS[shell][0].split()], stdin=terminal, stdout=terminal,
                          stderr=terminal, cwd=tmp_path, env=environment) as process:
        try:
            assert enter(f"{SHELLS[shell][1]}; foldstack ready") == "ready"
            assert {typed: enter(f"foldstack {typed}\t") for typed in TYPED} == TYPED
        finally:
            process.kill()
