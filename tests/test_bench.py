"""The benchmark runs, and does not trust a wrong output. No time is asserted."""
import importlib
import json
import os
import random
import subprocess
from xml.etree import ElementTree

import pytest
from program import ROOT


def bench(folder, *arguments):
    return subprocess.run([ROOT / "bench/run.py", "--size=1", "--rounds=1", "--folder", folder, *arguments], text=True,
                          capture_output=True, env={**os.environ, "PATH": f"{folder}:{os.environ['PATH']}"})


def test_a_peer_that_loses_samples_gets_no_time(tmp_path):
    peer = tmp_path / "inferno-collapse-perf"
    peer.write_text("#!/bin/sh\necho 'a 1'\n")
    peer.chmod(0o755)
    done = bench(tmp_path, "perf")
    assert done.returncode == 0, done.stderr
    assert "MB/s" in done.stdout
    assert "inferno-collapse-perf: not timed" in done.stdout


def test_each_shape_folds_to_its_known_answer_and_gets_a_row(tmp_path):
    page = tmp_path / "page.md"
    page.write_text((ROOT / "docs/performance.md").read_text())
    done = bench(tmp_path, "shapes", "--page", page)
    assert done.returncode == 0, done.stderr
    assert page.read_text().count(", 0.0 GB |") == 8
    assert "## Method" in page.read_text()
    assert "many-stacks" in ElementTree.parse(tmp_path / "images/performance.svg").getroot().itertext()


@pytest.mark.parametrize("suite, words", [("streams", "gzip -t"), ("cores", "sort, write"), ("growth", "200 copies"),
                                          ("serial", "jfr-chunks"), ("inputs", "in parts"),
                                          ("memory", "report -s srcline")])
def test_a_suite_runs(tmp_path, suite, words):
    done = bench(tmp_path, suite)
    assert done.returncode == 0, done.stderr
    assert words in done.stdout


def test_only_the_reader_that_is_beyond_its_budget_fails(tmp_path):
    budget = {name: 1000 for name in json.loads((ROOT / "bench/budget.json").read_text())}
    (tmp_path / "budget.json").write_text(json.dumps({**budget, "lockstat": 0.1}))
    done = subprocess.run([ROOT / "bench/instructions.py", "--budget", tmp_path / "budget.json", "--folder", tmp_path],
                          stdout=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert [line.split()[0] for line in done.stdout.splitlines() if "too many" in line] == ["lockstat"]


@pytest.mark.parametrize("slowdown, memory, want", [(1, 50, []), (1.25, 50, ["slower"]), (0.8, 70, ["more memory"])])
def test_a_worse_revision_is_told_from_noise(monkeypatch, slowdown, memory, want):
    monkeypatch.syspath_prepend(ROOT / "bench")
    revisions, chance = importlib.import_module("revisions"), random.Random(1)
    old, new = ([revisions.Run(seconds * chance.uniform(1, 1.3), megabytes * chance.uniform(1e6, 1.1e6))
                 for _ in range(21)] for seconds, megabytes in ((1, 50), (slowdown, memory)))
    assert revisions.faults(old, new) == want


def test_the_verdicts_error_rates_on_generated_profiles(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(ROOT / "bench")
    rates = importlib.import_module("error_rates")
    pool = rates.GeneratedPool(rates.NOISES["both"], 20000, tmp_path, random.Random(1))
    assert sum(rates.judge(pool.draw(0.25, 5, 100)).fails for _ in range(100)) <= 2
    assert sum(rates.judge(pool.draw(0.25, 5, 120)) == (True, pool.FUNCTION) for _ in range(40)) >= 36
