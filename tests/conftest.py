"""Parts the tests in two. scripts/test leaves out those marked `full`, and scripts/test --all runs them too.

A test that is not marked may run the ASan build and what the build itself needs. Mark it `full` if it needs another
build or tool, or more than about a second.
"""
import os
import sys
from pathlib import Path

import pytest
from program import ROOT, SANITIZED

# Every test in these files is `full`.
FULL_FILES = {
    "test_against_reference.py",
    "test_bench.py",
    "test_explorer_in_browser.py",
    "test_faults.py",
    "test_flame_graph_in_browser.py",
    "test_fuzz_findings.py",
    "test_install.py",
    "test_layers.py",
    "test_limits.py",
    "test_patterns.py",
    "test_verdict_numbers.py",
}
# Besides the ASan build, the repository's scripts and what a test compiles for itself.
PLAIN_PROGRAMS = {"sh", "bash", "cat", "gzip", "prlimit", "python3", "cc", "gcc", "nm", "objcopy", "readelf", "strip"}


def is_plain(config):
    return config.getoption("markexpr") == "not full"


def pytest_ignore_collect(collection_path, config):
    """Such a file may import a module that is not installed."""
    return is_plain(config) and collection_path.name in FULL_FILES or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.name in FULL_FILES:
            item.add_marker(pytest.mark.full)


def refuse_what_a_newcomer_lacks(event, arguments):
    if event != "subprocess.Popen" or "PYTEST_CURRENT_TEST" not in os.environ:
        return
    program, words = arguments[:2]
    command = " ".join(map(str, words)).replace(str(SANITIZED.parent), "")
    if f"{ROOT}/build/" in command or "/" not in str(program) and program not in PLAIN_PROGRAMS:
        pytest.fail(f"mark this test `full`: plain scripts/test does not provide all of: {Path(program)} {words[1:]}")


def pytest_configure(config):
    """A missing mark must also show on a machine that has every tool and build."""
    if is_plain(config):
        sys.addaudithook(refuse_what_a_newcomer_lacks)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    forbid_skipping((yield).get_result())


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report():
    forbid_skipping((yield).get_result())


def forbid_skipping(report):
    """scripts/test installs what its tests need, so a skip would only hide that a check did not run."""
    if report.skipped:
        report.outcome, report.longrepr = "failed", f"a test may not be skipped: {report.longrepr}"
