"""The check that the linter runs on includes, calls and I/O."""
import shutil

import pytest
from program import ROOT, run

CHECK = ROOT / "scripts/check_layers.py"


@pytest.mark.parametrize("path, line, fault", [
    ("formats/perf/new.c", '#include "engine/engine.h"', "new.c:1: src/formats may not include engine/engine.h"),
    ("base/new.h", "#include <cli/job.h>", "src/base may not include cli/job.h"),
    ("base/new.c", '#include "base/../cli/job.h"', "src/base may not"),
    ("base/new.c", '#include "support/testing.h"', "src/base may not"),
    ("extra/new.c", "", "src/extra has no row"),
])
def test_an_include_from_above_is_found(path, line, fault, tmp_path):
    for folder in ("src", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    run(tmp_path, binary=CHECK)
    (tmp_path / "src" / path).parent.mkdir(exist_ok=True)
    (tmp_path / "src" / path).write_text(line)
    assert fault in run(tmp_path, binary=CHECK, status=1).said


def function(head, body=""):
    return f"{head}(void)\n{{\n    {body}\n}}\n"


def check(folder, files, status):
    (folder / "docs").mkdir()
    (folder / "docs/architecture.md").write_text("| `src/analysis` |\n| `src/base` |\n")
    for path, text in files.items():
        (folder / "src" / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / "src" / path).write_text(text)
    return run(folder, binary=CHECK, status=status).said


def test_a_circle_of_calls_is_found_also_through_a_header_and_a_cleanup(tmp_path):
    said = check(tmp_path, {"base/a.c": function("int a", "return b();"),
                            "base/b.h": function("static inline int b", "CLEANUP(c) int x;"),
                            "base/c.c": function("void c", "a();")}, 1)
    assert all(step in said for step in ("base/a calls b()", "base/b calls c()", "base/c calls a()"))


def test_what_only_looks_like_a_call_makes_no_circle(tmp_path):
    assert not check(tmp_path, {
        "base/a.c": function("void a", "b();") + function("void step"),
        "base/b.c": function("static void step") + function("void b", 'step(); p->a(); f("a()"); /* a() */')}, 0)


@pytest.mark.parametrize("body, way", [('fopen("x", "r");', "rank > fopen"), ("load();", "rank > load > pread")])
def test_io_in_an_analysis_is_found(body, way, tmp_path):
    said = check(tmp_path, {"analysis/a.c": function("void rank", body),
                            "base/b.c": function("void load", "pread(0);")}, 1)
    assert f"may do no I/O: src/analysis/a: {way}" in said
