"""The console examples of the manual print what they show."""
import os
import re
import subprocess

import pytest
from program import ROOT, SANITIZED

EXAMPLES = [(page.name, *example) for page in sorted(ROOT.glob("docs/*.md"))
            for example in re.findall(r"(?s)```console\n\$ (.*?)\n(.*?)```", page.read_text())]


@pytest.mark.parametrize("page, command, output", EXAMPLES, ids=[example[0] for example in EXAMPLES])
def test_example(page, command, output):
    environment = {**os.environ, "PATH": f"{SANITIZED.parent}:{os.environ['PATH']}"}
    assert subprocess.check_output(command, shell=True, cwd=ROOT, env=environment, text=True) == output


def words(text):
    return set(re.findall(r"[A-Za-z_]{3,}", text))


def hottest_line(listing):
    return max((float(share), line) for share, line in re.findall(r"(?m)^ *([\d.]+)% +[\d.]+% +(.*)", listing))[1]


@pytest.mark.full
def test_the_way_from_a_fresh_recording_to_the_line_at_fault(tmp_path):
    """No two recordings are alike, so each output must only have the words that the page shows."""
    page = "".join(re.findall(r"(?s)```shell-session\n(.*?)```", (ROOT / "docs/bursts.md").read_text()))
    environment = {**os.environ, "PATH": f"{SANITIZED.parent}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    (tmp_path / "corpora").symlink_to(ROOT / "corpora")
    span = re.compile(r"\d+\.\d{6},\d+\.\d{6}")
    time = ""
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", page):
        output = subprocess.check_output(span.sub(time, command), shell=True, cwd=tmp_path, env=environment, text=True)
        if command.startswith("foldstack"):
            assert words(shown) - {"srv", "demo", "all", "one", "every", "bursts"} <= words(output), output
        if " bursts " in command:
            assert output.startswith("count_customers: ")
            time = span.search(output)[0]
    assert hottest_line(output) == hottest_line(shown)


@pytest.mark.full
def test_the_way_from_a_nightly_job_to_a_finding(tmp_path):
    page = "".join(re.findall(r"(?s)```shell-session\n(.*?)```", (ROOT / "docs/batch.md").read_text()))
    environment = {**os.environ, "PATH": f"{SANITIZED.parent}:{os.environ['PATH']}"}
    (tmp_path / "bench").symlink_to(ROOT / "bench")
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", page):
        assert subprocess.check_output(command, shell=True, cwd=tmp_path, env=environment, text=True) == shown
    assert "planted rose from" in (tmp_path / "planted.svg").read_text()
